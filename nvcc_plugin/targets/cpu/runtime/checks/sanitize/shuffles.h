// Finds a warp's reduction or broadcast whose result comes from lanes that took no part.
//
// Reading an absent lane is harmless if the value is dropped, and correct reductions do so all the
// time. So a lane counts as tainted only if it goes on by the same branches and comparisons as one
// that read a real value, and only the first lane, which gets a reduction's result, is reported.
#pragma once

#include "check.h"

namespace nvcc_plugin::checks::shuffles {

struct ShuffleCheck : Check {
  static void block_began();
  static void warp_synchronized(unsigned warp, unsigned lanes);
};

}  // namespace nvcc_plugin::checks::shuffles
