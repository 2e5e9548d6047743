// Finds barriers that only some threads of a block reach, and warp functions with wrong masks.
#pragma once

#include "check.h"

namespace nvcc_plugin::checks {

struct BarrierCheck : Check {
  static void block_began();
  static void thread_ended();
  static void barrier_released();
};

}  // namespace nvcc_plugin::checks
