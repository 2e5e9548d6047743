// What instrumented code reports. Each kind of instrumented build defines these functions.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "engine/system.h"

namespace nvcc_plugin::checks {

constexpr unsigned kFirstDeepCall = 13;

struct Access {
  const char* address;
  size_t size;
  bool is_write;
  bool is_volatile;
  bool is_aggregate;  // A struct, an array or a packed field, whose alignment is unknown.
  uintptr_t code;     // The return address of the callback.
};

// A plain access by any code, observed or not. It may be dealt with at once, and otherwise goes to
// sort_out(), which callbacks.cpp defines and which calls one of the next three.
template <size_t Size, bool IsWrite>
void on_plain_access(const char* address, uintptr_t code);

template <size_t Size, bool IsWrite>
__attribute__((cold)) void sort_out(const char* address, uintptr_t code);

// The thread of an observed block has used its own state, which lies in `bytes`.
void on_own_state(engine::Span bytes, const Access& access);

// Host code is instrumented too, under --sanitize.
void on_host_access(const Access& access);

// Each is called only by a thread of an observed block, and just before the event.
// Accesses to a thread's own state are left out.
void on_access(const Access& access);
void on_call(uintptr_t code);
void on_deep_call(unsigned depth, uintptr_t code);  // Instead, from kFirstDeepCall on.
void on_return();
void on_basic_block(uintptr_t code);
void on_first_thread(uintptr_t code);  // Of the block, just after its on_thread_start().
void on_thread_start();
void on_thread_end();

}  // namespace nvcc_plugin::checks
