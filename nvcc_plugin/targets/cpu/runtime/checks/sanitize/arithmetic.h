// Finds conversions and shifts that CUDA leaves undefined, and indices that overflow.
#pragma once

#include "check.h"
#include "findings.h"

namespace nvcc_plugin::checks::arithmetic {

struct ArithmeticCheck : Check {
  static void block_began();
};

// Hashes overflow on purpose, so an overflow counts only once its thread has gone astray. `access`
// is such a one, with no problem yet. True if an overflow was reported in its place.
bool blame_overflow(Finding access);

}  // namespace nvcc_plugin::checks::arithmetic
