// Finds a host clock that is read before a launch and after it, with no wait for the kernel.
//
// targets/cpu/twin.py sends the program's own reads of a clock here, by a prefix on their symbols.
#pragma once

#include "checks/sanitize/check.h"

namespace nvcc_plugin::checks::clocks {

struct ClockCheck : Check {
  static void command_ended(const engine::Command& command);
  static void awaited(const engine::Frontier& commands);
};

}  // namespace nvcc_plugin::checks::clocks
