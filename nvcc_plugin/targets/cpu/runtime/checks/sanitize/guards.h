// Finds a bounds test that no thread of a launch ever fails, as when the grid is too small.
//
// Only the threads on the far faces of the grid are followed, since the others' indices are lower.
#pragma once

#include "check.h"
#include "containers/vector.h"

namespace nvcc_plugin::checks::guards {

struct Guard {
  size_t highest;  // Of the indices that were tested.
  size_t bound;
};

struct GuardCheck : Check {
  static void grid_began(const engine::Grid&);
  static void block_began();
  static void thread_began();
};

// Whether the running block has such threads, whose integer comparisons must go to note_test().
inline __thread bool has_far_face;
void note_test(uint64_t first, uint64_t second, bool is_first_constant);

// Whether the launch that has just ended made any such test. An empty kernel makes none.
bool has_tested();

// Those of the launch that has just ended whose highest index came from the grid's shape.
Vector<Guard> unreached(const engine::LaunchConfiguration& shape);

}  // namespace nvcc_plugin::checks::guards
