// State that an OS thread keeps for the blocks that it runs, and that ends with that thread.
#pragma once

namespace nvcc_plugin::engine {

// Has `destroy(slot)` called when the calling OS thread ends.
void at_worker_exit(void (*destroy)(void* slot), void* slot);

// `slot` is a thread-local pointer. This fills it in on first use.
template <class State>
State& worker_state(State*& slot) {
  if (__builtin_expect(!slot, false)) {
    slot = new State();
    at_worker_exit(
        [](void* own) {
          State*& state = *static_cast<State**>(own);
          delete state;
          state = nullptr;
        },
        &slot);
  }
  return *slot;
}

}  // namespace nvcc_plugin::engine
