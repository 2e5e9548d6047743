// Finds a bounds test that no thread of a launch fails, and that a larger grid would pass too.
//
// It follows the comparisons of the grid's last block, whose indices are the highest. One is such a
// test if its greater operand never changes, and its lesser rises evenly along an axis of the
// block.
#pragma once

#include "check.h"

namespace nvcc_plugin::checks::guards {

struct Guard {
  size_t highest;  // Of the indices that were tested.
  size_t step;     // From one thread's index to the next. 0 if a block has only one index.
  size_t bound;
  unsigned axis;
  bool is_constant;  // The compiler may then have turned `i < 1000` into `i <= 999`.

  bool operator==(const Guard& other) const {
    return highest == other.highest && bound == other.bound;
  }
};

struct GuardCheck : Check {
  static void grid_began(const engine::Grid&);
  static void block_began();
  static void block_ended();
};

// Whether the running block's integer comparisons must go to note_test().
inline __thread bool is_following_tests;
void note_test(int64_t first, int64_t second, bool is_first_constant, uintptr_t code);

// These two are about the launch that has just ended. An empty kernel makes no test.
bool has_tested();
const Vector<Guard>& unreached();

}  // namespace nvcc_plugin::checks::guards
