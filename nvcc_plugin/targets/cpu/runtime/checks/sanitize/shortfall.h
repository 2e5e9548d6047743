// Judges whether a launch stopped short of the end of one of its arrays.
#pragma once

#include "guards.h"
#include "usage.h"

namespace nvcc_plugin::checks::results {

struct Shortfall {
  const char* problem = nullptr;  // Null if there is none.
  Extent left_out;                // The launch used none of these bytes.
  size_t first_missing = 0;       // An offset. It is an earlier one if each row lacks its end.
  size_t missing_count = 0;       // In elements.
  bool is_of_input = false;
  bool needs_failure =
      false;                 // A correct program might do the same, so it only explains a failure.
  guards::Guard guard = {};  // The test that shows it, if one does.
};

// Two blocks have written the same value to one element.
void note_repeated_write(const Finding& writes);
void forget_repeated_writes();

// `array` is one of `arrays`, which are all that the launch used.
Shortfall find_shortfall(const CheckedLaunch& launch, const Vector<Usage>& arrays,
                         const Usage& array);

}  // namespace nvcc_plugin::checks::results
