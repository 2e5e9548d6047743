// For a process that stays alive and serves many calls, each of which is checked as a program is.
//
// Call these from host code, while no command is queued or running. They work in every kind of
// build, and with the checks off.
#pragma once

#include "engine/observer.h"

namespace nvcc_plugin::checks {

// The budget starts again, and what was reported before may be reported again. False if the checks'
// clock is running out, after some billion barriers: serve this call, then start a new process.
inline bool begin_call() { return !engine::observer || engine::observer->call_began(); }

// Findings about the allocation at `start` then call it `name`, which must never be freed.
inline void name_allocation(const void* start, const char* name) {
  if (engine::observer) engine::observer->named(start, name);
}

// These elements are part of the call's result, so each should have been written.
inline void note_returned(engine::Span elements, size_t element_bytes) {
  if (engine::observer) engine::observer->returned(elements, element_bytes);
}

// A finding is written when it is first met. This writes how often each was, as the exit would.
inline void flush_findings() {
  if (engine::observer) engine::observer->flush();
}

}  // namespace nvcc_plugin::checks
