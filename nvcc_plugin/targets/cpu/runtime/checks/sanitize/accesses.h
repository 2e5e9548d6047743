// The slow path of an access. It checks the bounds, the alignment and that the memory is the
// device's, and then shows the access to the other checks.
#pragma once

#include "check.h"
#include "checks/streams/footprint.h"
#include "containers/vector.h"

namespace nvcc_plugin::checks {

// Where the running block's accesses to global memory are noted.
extern __thread Footprint* block_footprint;

// The live arrays that checked blocks have used since this was last called.
const Vector<const Tracked*>& take_arrays_used();

struct AccessCheck : Check {
  static void grid_began(const engine::Grid& grid);
  static void block_began();
  static void prints_string(const char* text, uintptr_t code);
  static void settle();
};

}  // namespace nvcc_plugin::checks
