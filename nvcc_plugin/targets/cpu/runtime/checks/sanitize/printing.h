// Finds calls of printf in a kernel whose output a GPU would lose.
#pragma once

#include "check.h"

namespace nvcc_plugin::checks::printing {

struct PrintfCheck : Check {
  static void command_began(const engine::Command& command);
  static void printed(unsigned arguments, uintptr_t code);
};

}  // namespace nvcc_plugin::checks::printing
