// What a thread of a kernel may call: barriers, fences, clocks, traps and cache hints.
#pragma once

#include <time.h>

#include <type_traits>

#include "nvcc_plugin/api/builtin.h"
#include "nvcc_plugin/engine/engine.h"

namespace nvcc_plugin::api {

// Real time, in cycles of the simulated device's clock.
long long device_cycles();

// The source rewriter puts this for clock() in device code. Kernels wait by watching the clock, so
// it lets other threads run. The reading is left in the caller's frame: a thread whose stack keeps
// changing is not taken for deadlocked.
NVCC_PLUGIN_ALWAYS_INLINE clock_t device_clock() {
  clock_t reading = device_cycles();
  __asm__ __volatile__("" : "+m"(reading));
  engine::poll();
  return reading;
}

}  // namespace nvcc_plugin::api

NVCC_PLUGIN_BUILTIN void __syncthreads() { nvcc_plugin::engine::barrier(); }
NVCC_PLUGIN_BUILTIN int __syncthreads_count(int predicate) {
  return nvcc_plugin::engine::barrier_vote(predicate != 0).agreed;
}
NVCC_PLUGIN_BUILTIN int __syncthreads_or(int predicate) {
  return __syncthreads_count(predicate) != 0;
}
NVCC_PLUGIN_BUILTIN int __syncthreads_and(int predicate) {
  return __syncthreads_count(!predicate) == 0;
}

NVCC_PLUGIN_BUILTIN void __threadfence() { nvcc_plugin::engine::fence(); }
NVCC_PLUGIN_BUILTIN void __threadfence_block() { nvcc_plugin::engine::fence(); }
NVCC_PLUGIN_BUILTIN void __threadfence_system() { nvcc_plugin::engine::system_fence(); }

NVCC_PLUGIN_BUILTIN long long clock64() { return nvcc_plugin::api::device_clock(); }

// A GPU may sleep for any time from zero to twice that asked.
NVCC_PLUGIN_BUILTIN void __nanosleep(unsigned) { nvcc_plugin::engine::poll(); }

[[noreturn]] inline __attribute__((always_inline, artificial)) void __trap() {
  nvcc_plugin::engine::raise_fault(nvcc_plugin::engine::Status::launch_failure,
                                   "It called __trap().");
}

[[noreturn]] inline __attribute__((always_inline, artificial)) void __brkpt() {
  nvcc_plugin::engine::raise_fault(nvcc_plugin::engine::Status::launch_failure,
                                   "It called __brkpt() with no debugger attached.");
}

NVCC_PLUGIN_BUILTIN unsigned __isShared(const void* address) {
  return nvcc_plugin::engine::is_shared_address(address);
}
NVCC_PLUGIN_BUILTIN unsigned __isGlobal(const void* address) {
  return bool(nvcc_plugin::engine::find_allocation(address));
}

#ifndef __clang__
NVCC_PLUGIN_BUILTIN void __builtin_assume(bool) {}
#endif

#define NVCC_PLUGIN_LOAD(name, before)                                                 \
  template <class Value>                                                               \
  inline __attribute__((always_inline, artificial)) Value name(const Value* address) { \
    before;                                                                            \
    return *address;                                                                   \
  }

#define NVCC_PLUGIN_STORE(name)                                                \
  template <class Value>                                                       \
  inline __attribute__((always_inline, artificial)) void name(                 \
      Value* address, typename nvcc_plugin::api::Exactly<Value>::type value) { \
    *address = value;                                                          \
  }

// Programs add a template for their own types, so this one is less special than theirs can be.
template <class Pointer>
inline __attribute__((always_inline, artificial)) auto __ldg(Pointer address) ->
    typename std::decay<decltype(*address)>::type {
  return *address;
}

// Such a template ends in these, which must win over it.
#define NVCC_PLUGIN_LDG(Value) \
  NVCC_PLUGIN_BUILTIN Value __ldg(const Value* address) { return *address; }
#define NVCC_PLUGIN_LDG_EACH(Value, stem) \
  NVCC_PLUGIN_LDG(Value) NVCC_PLUGIN_LDG(stem##2) NVCC_PLUGIN_LDG(stem##4)
NVCC_PLUGIN_LDG(char)
NVCC_PLUGIN_LDG_EACH(signed char, char)
NVCC_PLUGIN_LDG_EACH(unsigned char, uchar)
NVCC_PLUGIN_LDG_EACH(short, short)
NVCC_PLUGIN_LDG_EACH(unsigned short, ushort)
NVCC_PLUGIN_LDG_EACH(int, int)
NVCC_PLUGIN_LDG_EACH(unsigned, uint)
NVCC_PLUGIN_LDG_EACH(long, long)
NVCC_PLUGIN_LDG_EACH(unsigned long, ulong)
NVCC_PLUGIN_LDG_EACH(long long, longlong)
NVCC_PLUGIN_LDG_EACH(unsigned long long, ulonglong)
NVCC_PLUGIN_LDG_EACH(float, float)
NVCC_PLUGIN_LDG_EACH(double, double)
#undef NVCC_PLUGIN_LDG_EACH
#undef NVCC_PLUGIN_LDG

NVCC_PLUGIN_LOAD(__ldca, )
NVCC_PLUGIN_LOAD(__ldcs, )
NVCC_PLUGIN_LOAD(__ldlu, )
// These two go past a GPU's first cache, so programs wait on flags with them.
NVCC_PLUGIN_LOAD(__ldcg, nvcc_plugin::engine::poll())
NVCC_PLUGIN_LOAD(__ldcv, nvcc_plugin::engine::poll())
NVCC_PLUGIN_STORE(__stwb)
NVCC_PLUGIN_STORE(__stcg)
NVCC_PLUGIN_STORE(__stcs)
NVCC_PLUGIN_STORE(__stwt)

#undef NVCC_PLUGIN_STORE
#undef NVCC_PLUGIN_LOAD
