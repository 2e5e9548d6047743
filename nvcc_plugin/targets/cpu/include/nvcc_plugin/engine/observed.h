// What the threads of observed code call as they start and end.
//
// Observed code reports each of its own steps, so the loop over threads leaves them all to these.
// A call that might throw would end a basic block, which is reported too.
#pragma once

#include "context.h"

namespace nvcc_plugin::engine {

void start_observed_row() noexcept;

// Ends the running thread, and starts the row's next. Null if there is none to run here: a pointer,
// since the test of an integer would be reported.
const void* next_observed_thread() noexcept;

// Tells a thread that ran to the end of its kernel from one that returned early.
extern NVCC_PLUGIN_PER_WORKER bool has_reached_kernel_end;

NVCC_PLUGIN_ALWAYS_INLINE void reach_kernel_end() {
#ifdef NVCC_PLUGIN_OBSERVED
  has_reached_kernel_end = true;
#endif
}

}  // namespace nvcc_plugin::engine
