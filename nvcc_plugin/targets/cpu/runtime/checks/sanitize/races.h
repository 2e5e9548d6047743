// Finds pairs of accesses that nothing orders, and tells bugs from the accepted idioms.
#pragma once

#include "check.h"
#include "checks/access.h"
#include "findings.h"

namespace nvcc_plugin::checks {

struct RaceCheck : Check {
  static void grid_ended(bool was_the_only_one);
  static void block_began();
  static void thread_began();
  static void settle();
};

// Checks an access within `memory` against the earlier ones, and records it. Its shadow must fit
// it.
void check_races(Tracked& memory, const char* address, size_t size, Event event);

// A write is announced before it is made, so whether it changed anything shows only later. Call
// this at a barrier, and before the block ends, lets another run or frees memory.
void judge_pending_write();

bool has_pending_write();

// Whether this read may be the second half of a struct's copy, whose write is then still to be
// made.
bool may_complete_copy(const Access& read);

// Call before each access is checked. Judges the pending write, if it has surely been made.
void prepare_for_access(const Access& access, Manner manner);

}  // namespace nvcc_plugin::checks
