#include "marks.h"

#include <string.h>

#include "per_thread.h"

namespace nvcc_plugin::checks::marks {
namespace {

// With more reads than this since a branch, it is no longer a test that leads straight to a write.
constexpr unsigned kMostReadsSinceTest = 6;

struct Writes {
  Stamp first;
  uint64_t value;
  bool are_marks;
};

// Its pages cost nothing until they are used.
Writes by_site[1 << kSiteBits];

struct Read {
  const char* address;
  uintptr_t branches;  // Of its thread's path, at the time.
};

constexpr unsigned kReadsKept = 8;

struct ReadCount {
  size_t so_far;
};

// Most threads use only the first rows, which the padding keeps in different sets of the cache.
struct LatestReads {
  Read by_number[kReadsKept][engine::kMaxThreads + 36];
};

NVCC_PLUGIN_PER_WORKER LatestReads* latest_reads;

Read& read_of(size_t thread, size_t number) {
  return latest_reads->by_number[number % kReadsKept][thread];
}

// Those before the latest, as a bit for each hash of an address, so it errs towards "read".
struct EarlierReads {
  uint64_t bits[8];
};

unsigned hash_of(const char* address) {
  return reinterpret_cast<uintptr_t>(address) * 0x9e3779b97f4a7c15ULL >> 55;
}

__attribute__((noinline)) void replace_oldest(size_t thread, const char* address, size_t number) {
  EarlierReads& earlier = state_of<EarlierReads>(thread);
  if (number == kReadsKept) earlier = {};
  const unsigned hash = hash_of(read_of(thread, number).address);
  earlier.bits[hash / 64] |= 1ULL << hash % 64;
  read_of(thread, number) = {address, state_of<Path>(thread).branches};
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

void begin_block() {
  engine::worker_state(latest_reads);
  ready_states<ReadCount>();
  ready_states<EarlierReads>();
}

void begin_thread() { state_of<ReadCount>() = {}; }

void note_read(size_t thread, const char* address) {
  const size_t number = state_of<ReadCount>(thread).so_far++;
  if (is_rare(number >= kReadsKept)) return replace_oldest(thread, address, number);
  latest_reads->by_number[number][thread] = {address, state_of<Path>(thread).branches};
}

bool has_tested(unsigned thread, const char* address) {
  const size_t count = state_of<ReadCount>(thread).so_far, hash = hash_of(address);
  bool was_read =
      count > kReadsKept && state_of<EarlierReads>(thread).bits[hash / 64] >> hash % 64 & 1;
  for (size_t age = 1; age <= kReadsKept && age <= count; ++age) {
    const Read& read = read_of(thread, count - age);
    const bool is_since_branch = read.branches == state_of<Path>(thread).branches;
    if (is_since_branch && (read.address == address || age > kMostReadsSinceTest)) return false;
    was_read |= read.address == address;
  }
  return was_read;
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
