// Follows the writes of the first launch that is given a managed array, if the host has never
// touched it. The checks cannot see the host's writes, but the system knows which pages are in use.
#pragma once

#include "check.h"

namespace nvcc_plugin::checks::untouched {

struct UntouchedCheck : Check {
  static void allocated(const engine::Allocation& allocation);
  static void released(const Tracked& memory);
  static void grid_began(const engine::Grid& grid);
  static void grid_ended(bool was_the_only_one);
};

}  // namespace nvcc_plugin::checks::untouched
