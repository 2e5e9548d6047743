// Checks the usual access with no search: one that is plain, in bounds, aligned, written if it is
// read, and plainly ordered after those before it. Anything else is left to accesses.cpp.
//
// Each place in the code mostly stays within one array, so it remembers where that array's shadow
// is. The slow path tells it.
#pragma once

#include "checks/access.h"
#include "tracked.h"

namespace nvcc_plugin::checks::fast_path {

// The slow path sees every access from this one on, by the count in `work_done`.
inline long long next_slow_access;

void begin_block();

// The array that this place used last, or null.
Tracked* last_array(uintptr_t code);
void note_array(uintptr_t code, Tracked& memory);

// Lets the place of this access, which was found in order, take the fast path from now on.
void admit(const Access& access, Tracked& memory, Site site);

// Lets the place use these bytes unchecked.
void exempt(engine::Span bytes, uintptr_t code);

// For the slow path, once it has seen to all else. False if the access is not the usual kind.
bool check(const Access& access);

// The same for an atomic sum or extremum that follows another, as in a histogram.
bool check_atomic(const Tracked& memory, const Access& access, Manner manner);

// Call before another block runs, and before memory or its shadow is freed or moved. It also brings
// the block's footprint up to date.
void forget_places();

}  // namespace nvcc_plugin::checks::fast_path
