// The primitives under CUDA's atomic functions and fences.
#pragma once

#include <stddef.h>

#include "sync.h"

namespace nvcc_plugin::engine {

// What --sanitize may assume about the code around an atomic operation.
enum class AtomicKind {
  accumulate,  // Add, subtract, increment, decrement and the bitwise operations.
  extremum,    // Minimum and maximum.
  swap,        // Exchange and compare-and-swap, from which locks are made.
};

void observe_atomic(const void* address, size_t size, AtomicKind kind);

constexpr size_t kSharedSpanBytes = 64 << 20;

// Where this OS thread's blocks have their shared memory.
extern NVCC_PLUGIN_PER_WORKER size_t shared_span_start;

inline bool is_shared_address(const void* address) {
  return on_device() && reinterpret_cast<size_t>(address) - shared_span_start < kSharedSpanBytes;
}

// Replaces `*address` with `update(old)` and returns `old`. T has 1, 2, 4 or 8 bytes.
template <class T, class Update>
inline T atomic_update(T* address, AtomicKind kind, Update update) {
#ifdef NVCC_PLUGIN_OBSERVED
  observe_atomic(address, sizeof(T), kind);
#else
  (void)kind;
#endif
  T before{}, after{};
  __atomic_load(address, &before, __ATOMIC_ACQUIRE);
  do {
    after = update(before);
    if (__builtin_memcmp(&before, &after, sizeof(T)) == 0) {
      poll();
      break;
    }
#ifndef NVCC_PLUGIN_OBSERVED
    if (is_shared_address(address)) {  // No other OS thread uses it, so it needs no lock.
      __atomic_store(address, &after, __ATOMIC_RELAXED);
      break;
    }
#endif
  } while (!__atomic_compare_exchange(address, &before, &after, true, __ATOMIC_ACQ_REL,
                                      __ATOMIC_ACQUIRE));
  return before;
}

// __threadfence() and __threadfence_block().
void fence();

// __threadfence_system(), after which a kernel may tell the host that its results are there.
void system_fence();

// The host may use this kernel's memory while it runs, as beside a system-wide atomic.
void share_with_host();

}  // namespace nvcc_plugin::engine
