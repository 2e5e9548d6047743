// Finds a thread that waits in a loop for ordinary memory, which nvcc reads only once.
#pragma once

#include "check.h"
#include "checks/access.h"

namespace nvcc_plugin::checks::spins {

struct SpinCheck : Check {
  static void block_began();
  static void polled();
};

// The running thread wrote memory or synchronised, after which nvcc would read again.
void note_progress();

// Whether it has waited for a flag or lock, and so must not hold its warp's other lanes in step.
bool has_polled();

// Call for a plain read. True if the thread is in just the state that it was in at an earlier one,
// and reads the same value.
bool is_spinning(const Access& read);

}  // namespace nvcc_plugin::checks::spins
