// Where the program and its libraries lie in memory.
#pragma once

#include <stdint.h>

#include "engine/block.h"

namespace nvcc_plugin::checks {

// What the debug information calls this address of the program's code, or 0.
uintptr_t address_in_file(uintptr_t code);

// Whether `address` is in a constant of the program, or anywhere in a library.
bool is_constant_data(const void* address);

// Whether it is among the program's constants that hold addresses, such as its virtual tables.
bool is_relocated_constant(const void* address);

// Holds the program's functions and virtual tables, among other things.
inline engine::Span code_and_tables;

// The program's thread-local variables lie together, and take no more than this.
extern size_t thread_local_bytes;

NVCC_PLUGIN_ALWAYS_INLINE engine::Span thread_locals() {
  return {reinterpret_cast<char*>(&threadIdx) - thread_local_bytes, 2 * thread_local_bytes};
}

// The calling OS thread's stack, built-in variables or scheduler, whichever holds `address`. Empty
// if none does. Most of what a small kernel reports is in one of them.
NVCC_PLUGIN_ALWAYS_INLINE engine::Span thread_state_around(const void* address) {
  if (thread_locals().contains(address)) return thread_locals();
  const engine::Span scheduler = {reinterpret_cast<char*>(engine::current_block),
                                  sizeof(engine::Block)};
  return scheduler.contains(address) ? scheduler : engine::current_block->stacks_around(address);
}

NVCC_PLUGIN_ALWAYS_INLINE bool is_thread_state(const void* address) {
  return thread_state_around(address).size;
}

}  // namespace nvcc_plugin::checks
