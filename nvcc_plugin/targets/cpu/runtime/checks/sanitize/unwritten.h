// Finds uses of memory that nothing has written.
//
// Correct code often reads such memory and drops the value, so a read is only a doubt at first. It
// becomes a finding when the thread is seen to use the value: it compares it, or it stores or
// prints and no test can have dropped the value, before or after. A step of a reduction in shared
// memory hands the doubt on to whoever reads its result. And whatever way it took, a value
// of shared or local memory was used if its poison shows in what the block stores.
#pragma once

#include "check.h"
#include "checks/access.h"
#include "engine/command.h"
#include "findings.h"
#include "per_thread.h"

namespace nvcc_plugin::checks::unwritten {

// Whether the running block has a doubt. It must then show every access and comparison.
inline __thread bool is_following_values;

struct UnwrittenCheck : Check {
  static void library_reads(const engine::Command& command, const char* argument,
                            engine::Span elements, size_t element_bytes);
  static void returned(engine::Span elements, size_t element_bytes);
  static void printed(unsigned arguments, uintptr_t code);
  static void thread_ended();
  static void settle();
  static void block_ended();
};

// `finding` is what to report if the access uses an unwritten value. The memory's shadow must fit
// it.
void check_access(Tracked& memory, const Access& access, const Finding& finding);

// The same for a local variable, of which locals.h knows whether it is set.
void follow_local(const Access& access, const Finding& finding, bool reads_unset);
void forget_local(engine::Span variable);

// The running thread is about to go far astray. If it holds an unwritten value, that is the cause.
void blame_held_value();

// For a value that goes into a matrix fragment. A tile in shared memory may have spare rows.
void blame_held_global_value();

struct Comparison {
  uint64_t first;
  uint64_t second;
  bool is_first_constant;
  bool is_floating;
  double real_second;  // 0 for integers.
};

void note_comparison(Path before, Comparison comparison);
void note_switch();

}  // namespace nvcc_plugin::checks::unwritten
