// State that a check keeps for each thread of the block that this OS thread runs.
#pragma once

#include <string.h>

#include "checks/observed/by_rank.h"

namespace nvcc_plugin::checks {

// For state that most kernels never use, and that no thread should spend time on as it starts.
template <class State>
inline __thread unsigned ranks_to_clear;

// Call as a block begins. Each of its threads then finds zeros.
template <class State>
void ready_rare_states() {
  ready_states<State>();
  if (const unsigned count = std::exchange(ranks_to_clear<State>, 0)) {
    memset(static_cast<void*>(states<State>), 0, count * sizeof(State));
  }
}

template <class State>
State& rare_state_of(size_t rank = running_rank()) {
  ranks_to_clear<State> = engine::current_block->thread_count();
  return state_of<State>(rank);
}

// The way that a thread has gone since its start, or its last shuffle or reduction.
struct Path {
  uintptr_t branches;  // A hash of the basic blocks that it has entered,
  uint32_t outcomes;   // and of how its comparisons came out.
  uint32_t comparisons;

  bool operator==(const Path& other) const {
    return branches == other.branches && outcomes == other.outcomes;
  }
};

}  // namespace nvcc_plugin::checks
