// State for each thread of the observed block that this OS thread runs.
#pragma once

#include "engine/block.h"
#include "engine/worker_state.h"

namespace nvcc_plugin::checks {

// Without this, the compiler takes the end of a long row of tests for cold code.
NVCC_PLUGIN_ALWAYS_INLINE bool is_rare(bool condition) {
  return __builtin_expect(condition, false);
}

// The same as thread_rank(), which every access and branch would otherwise work out many times.
NVCC_PLUGIN_ALWAYS_INLINE size_t running_rank() {
  return engine::running_fiber - reinterpret_cast<engine::Fiber*>(engine::rank_origin);
}

// Until a block has fibers, one stand-in serves all of its threads.
inline void set_running_rank(size_t rank) {
  engine::rank_origin = uintptr_t(engine::running_fiber) - rank * sizeof(engine::Fiber);
}

template <class State>
struct ByRank {
  State of[engine::kMaxThreads];
};

template <class State>
inline NVCC_PLUGIN_PER_WORKER ByRank<State>* states;

// Call as a block begins, so that no access need test for it.
template <class State>
void ready_states() {
  engine::worker_state(states<State>);
}

template <class State>
NVCC_PLUGIN_ALWAYS_INLINE State& state_of(size_t rank = running_rank()) {
  return states<State>->of[rank];
}

}  // namespace nvcc_plugin::checks
