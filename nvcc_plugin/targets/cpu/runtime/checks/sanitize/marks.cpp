#include "marks.h"

#include <string.h>

#include "per_thread.h"

namespace nvcc_plugin::checks::marks {
namespace {

constexpr unsigned kReadsKept = 6;

struct Writes {
  Stamp first;
  uint64_t value;
  bool are_marks;
};

// Its pages cost nothing until they are used.
Writes by_site[1 << kSiteBits];

struct Reads {
  const char* since_branch[kReadsKept];
  unsigned count;
  uintptr_t branches_then;
  uint64_t ever[8];  // A bit for each hash of an address, so it errs towards "read".
};

unsigned hash_of(const char* address) {
  return reinterpret_cast<uintptr_t>(address) * 0x9e3779b97f4a7c15ULL >> 55;
}

Reads& reads_of(unsigned thread) {
  Reads& reads = state_of<Reads>(thread);
  const uintptr_t branches = state_of<Path>(thread).branches;
  if (std::exchange(reads.branches_then, branches) != branches) reads.count = 0;
  return reads;
}

__attribute__((noinline)) void judge_write(const Tracked& memory, const char* address, size_t size,
                                           const Stamp& stamp, bool was_tested) {
  uint64_t value = 0;
  const bool may_be_mark = was_tested && !memory.is_shared && size <= sizeof value;
  if (may_be_mark) memcpy(&value, address, size);
  Writes& writes = by_site[stamp.site];
  if (order::is_in_past_phase(writes.first)) writes = {stamp, value, true};
  // A lone variable is marked only as a flag. Otherwise it is a maximum that was written just once.
  const bool is_lone_number = size == memory.span.size && value > 1;
  writes.are_marks &= may_be_mark && value == writes.value && !is_lone_number;
}

}  // namespace

void begin_block() { ready_states<Reads>(); }

void begin_thread() {
  Reads& reads = state_of<Reads>();
  reads.count = 0;
  memset(reads.ever, 0, sizeof reads.ever);
}

void note_read(unsigned thread, const char* address) {
  Reads& reads = reads_of(thread);
  if (reads.count++ < kReadsKept) reads.since_branch[reads.count - 1] = address;
  reads.ever[hash_of(address) / 64] |= 1ULL << hash_of(address) % 64;
}

bool has_tested(unsigned thread, const char* address) {
  const Reads& reads = reads_of(thread);
  if (reads.count > kReadsKept) return false;
  for (unsigned index = 0; index < reads.count; ++index) {
    if (reads.since_branch[index] == address) return false;
  }
  return reads.ever[hash_of(address) / 64] >> hash_of(address) % 64 & 1;
}

void note_write(const Tracked& memory, const char* address, size_t size, const Stamp& stamp,
                bool was_tested) {
  if (!is_ruled_out(stamp.site)) judge_write(memory, address, size, stamp, was_tested);
}

bool is_ruled_out(Site site) {
  return !by_site[site].are_marks && !order::is_in_past_phase(by_site[site].first);
}

bool is_mark(const Stamp& write) { return by_site[write.site].are_marks; }

}  // namespace nvcc_plugin::checks::marks
