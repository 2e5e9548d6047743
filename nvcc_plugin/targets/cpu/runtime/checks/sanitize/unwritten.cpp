#include "unwritten.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include <algorithm>

#include "containers/map.h"
#include "containers/vector.h"
#include "fast_path.h"
#include "host_code.h"
#include "races.h"

namespace nvcc_plugin::checks::unwritten {
namespace {

// A thread holds a value that came from unwritten memory.
struct Doubt {
  Finding read;  // Its memory is null if there is no doubt.
  Path path;     // As it was when the thread got the value.
  uint64_t value;
  bool is_summed;  // A loop has gone on to the next such value, with no test but its own.

  // Of the latest doubtful read, which may be later than `read`.
  const Tracked* source;
  const char* source_address;
};

// A store or print that came straight after a doubtful read. It may have been of another value,
// with the doubtful one kept for a later test to drop.
struct Output {
  Finding read;  // Its memory is null if there was none.
  unsigned tests_before;
  unsigned tests_after;
};

struct Thread {
  bool has_doubted;
  bool has_updated;
  Doubt doubt;
  Doubt updated;  // It has stored this one back, as in `count++`, which may still yield the value.
  Output output;
  Finding possible_index;     // Its latest unwritten integer from global memory, if any.
  const char* compared_slot;  // Its own element of a reduction, which a doubtful value has decided.
};

struct Store {
  engine::Span bytes;
  bool is_integer;
  bool is_update;  // Of the unwritten element of shared memory that the thread has just read.
};

struct Doubts {
  Thread by_thread[engine::kMaxThreads];
  Map<const char*, Finding> handed_on;  // To an element of shared or local memory.
  Vector<std::pair<Tracked*, Finding>> first_in_array;
  Finding latest_poisoned;  // Its memory is null if there has been none.
  PoisonTrail trail;
  Store unseen_store;
  unsigned poisoned_updates;
};

__thread Doubts* doubts;

// Of a middle thread in the latest block that had no doubt. The first often meets a loop's bound.
Path usual_path;

// Without the poison, a write that went unobserved cannot be told from none.
bool has_seen_all_writes(const Tracked& memory) {
  if (memory.is_shared) return true;
  if (!memory.knows_written()) return false;
  if (is_sanitizing) return true;
#ifndef __clang__  // g++ does not announce the store of a struct that a call returns.
  if (has_followed_call() && (memory.element.is_class || !memory.element.size)) return false;
#endif
  return !host_code::has_called_through_pointer();
}

// A struct may hold padding, or fields that its reader will ignore.
bool reads_unwritten(const Tracked& memory, const Access& access) {
  if (!has_seen_all_writes(memory)) return false;
  const size_t offset = access.address - memory.span.start;
  const unsigned shift = memory.shadow.shift();
  const bool is_scalar = !access.is_aggregate &&
                         (access.size <= 4 || (memory.element.size && !memory.element.is_class));
  size_t unwritten = 0;
  for (size_t byte = offset; byte < offset + access.size; ++byte) {
    const bool is_written = memory.is_shared
                                ? memory.shadow.write(byte >> shift).time() >= order::times.block
                                : memory.written[byte];
    unwritten += !is_written && memory.is_as_allocated(byte);
  }
  // A few bytes of a value that was written unobserved may equal the poison by chance.
  if (is_scalar && unwritten > 0 && unwritten < access.size && memory.written) {
    return memchr(memory.written + offset, 1, access.size);
  }
  return unwritten == access.size;
}

// The elements that are wholly unwritten, as far as that is known.
struct Gaps {
  const Tracked* memory;
  const char* first;
  size_t count;
};

Gaps gaps_in(engine::Span elements, size_t element_bytes) {
  const Tracked* memory = nearest_allocation(elements.start);
  if (!memory || !memory->span.contains(elements.start) || !has_seen_all_writes(*memory)) return {};
  const size_t start = elements.start - memory->span.start;
  if (!memchr(memory->written + start, 0, elements.size)) return {};
  Gaps gaps = {memory};
  for (size_t offset = start; offset < start + elements.size; offset += element_bytes) {
    size_t byte = offset;
    while (byte < offset + element_bytes && !memory->written[byte] &&
           memory->is_as_allocated(byte)) {
      ++byte;
    }
    if (byte == offset + element_bytes && !gaps.count++) gaps.first = memory->span.start + offset;
  }
  return gaps;
}

Thread& own_thread() { return doubts->by_thread[running_rank()]; }
Doubt& own_doubt() { return own_thread().doubt; }

// Whether the thread has had no chance to drop the value.
bool is_still_held(const Doubt& doubt) {
  return doubt.read.memory && (doubt.is_summed || doubt.path == state_of<Path>());
}

// The value shows only once the store has been made.
void judge_last_store() {
  const Store store = std::exchange(doubts->unseen_store, {});
  if (!doubts->trail.shows_in(store.bytes, store.is_integer)) return;
  // Some threads may add to an element that is never used, but not all of them.
  if (store.is_update && ++doubts->poisoned_updates < engine::current_block->thread_count()) return;
  Finding read = doubts->latest_poisoned;
  if (read.memory->is_shared) read.problem = "uninitialised in result";
  report_finding(read);
}

void begin_doubt(const Finding& read, const Tracked& source, const Access& access) {
  engine::worker_state(doubts);
  is_following_values = true;
  fast_path::next_slow_access = 0;
  own_thread().has_doubted = true;
  if (!read.memory->is_global()) {
    if (!doubts->latest_poisoned.memory && source.is_shared)
      doubts->trail.note_neighbours(source.span);
    doubts->trail.note_read();
    doubts->latest_poisoned = read;
  }
  Doubt& doubt = own_doubt();
  doubt.source = &source;
  doubt.source_address = access.address;
  if (is_still_held(doubt)) return;
  const Path& path = state_of<Path>();
  // Threads past the edge of a tile often sum what is in shared memory, and store nothing of it.
  const bool is_summed = doubt.read.memory && read.memory->is_global() &&
                         doubt.read.event.stamp.site == read.event.stamp.site &&
                         path.comparisons == doubt.path.comparisons + 1;
  doubt = {read, path, 0, is_summed, &source, access.address};
  memcpy(&doubt.value, access.address,
         access.size < sizeof doubt.value ? access.size : sizeof doubt.value);
}

// An array that nothing has filled may be only searched, with a test before each use. But an
// element that the block goes on to write may be an output, whose old value is dropped.
void remember_first_read(Tracked& memory, const Finding& read) {
  if (memory.is_shared || memory.is_heap || memory.was_judged_blank) return;
  memory.was_judged_blank = true;
  if (!memchr(memory.written, 1, memory.span.size))
    doubts->first_in_array.push_back({&memory, read});
}

// A loop that reads and stores again, with no test but its own, has not kept the last value.
void note_output() {
  Thread& thread = own_thread();
  const Finding& read = thread.doubt.read;
  const Output& last = thread.output;
  const bool is_repeated = last.read.memory && last.tests_after == 1 &&
                           last.read.event.stamp.site == read.event.stamp.site;
  if (thread.doubt.is_summed || is_repeated) report_finding(read);
  thread.output = {read, state_of<Path>().comparisons, 0};
  if (thread.doubt.is_summed) thread.doubt = {};
}

// diagnosis/value_uses.py reads whether this access's index is indeed that value.
void suspect_index(const Finding& access) {
  Finding& read = own_thread().possible_index;
  if (!read.memory) return;
  if (access.event.stamp.site != read.event.stamp.site) {
    read.other = access.event;
    report_finding(read);
  }
  if (access.memory == read.memory) read = {};  // Its variable may have a new value.
}

void forget_handed_on(const char* start, size_t size) {
  auto& handed_on = doubts->handed_on;
  handed_on.erase(handed_on.lower_bound(start), handed_on.lower_bound(start + size));
}

void follow_write(const Tracked& memory, const Access& access) {
  Thread& thread = own_thread();
  Doubt& doubt = thread.doubt;
  const bool is_update = memory.is_shared && doubt.read.memory == &memory &&
                         access.address == doubt.read.address && !thread.has_updated;
  thread.has_updated |= is_update;
  if ((memory.is_global() || is_update) && doubts->latest_poisoned.memory) {
    doubts->unseen_store = {
        {const_cast<char*>(access.address), access.size}, memory.element.is_integer, is_update};
  }
  if (!memory.is_global() && access.address != std::exchange(thread.compared_slot, nullptr)) {
    forget_handed_on(access.address, access.size);
  }
  if (!is_still_held(doubt)) return;
  if (!memory.is_global()) {
    if (&memory != doubt.source && !doubt.is_summed && !doubt.source->is_local) return;
    if (access.address == doubt.source_address) thread.updated = doubt;
    doubts->handed_on[access.address] = std::exchange(doubt, {}).read;
  } else if (access.address == doubt.source_address) {
    report_finding(std::exchange(doubt, {}).read);
  } else {
    note_output();
  }
}

void follow_read(const Tracked& memory, const Access& access) {
  const auto found = doubts->handed_on.find(access.address);
  if (found != doubts->handed_on.end()) begin_doubt(found->second, memory, access);
}

// The thread's own element, if this is a step of a tree reduction that compares it with the
// doubtful one. Most lanes' results are then dropped.
const char* slot_in_reduction(const Doubt& doubt, Comparison comparison) {
  const size_t size = doubt.read.size;
  if (!doubt.source->is_shared || size > sizeof(uint64_t)) return nullptr;
  const char* const slot = doubt.source->span.start + running_rank() * size;
  if (slot >= doubt.source_address || __builtin_popcountll(doubt.source_address - slot) != 1)
    return nullptr;
  uint64_t own = 0;
  memcpy(&own, slot, size);
  return own == comparison.first || own == comparison.second ? slot : nullptr;
}

// The check of a conversion to an integer compares with the numbers just beyond its type.
bool is_test_of_conversion(Comparison comparison) {
  const double bound = fabs(comparison.real_second);
  return comparison.real_second == -1 || bound >= 0x1p31 || bound == 128 || bound == 129 ||
         bound == 256 || bound == 32768 || bound == 32769 || bound == 65536;
}

// Later tests have not dropped a value from global memory if a thread that read a real one made the
// same tests, with the same outcomes. Shared memory is too often read ahead for that to hold.
void judge_tested_outputs(unsigned thread_count) {
  const auto key = [](const Path& path) { return std::pair(path.branches, path.outcomes); };
  Set<std::pair<uintptr_t, uint32_t>> usual_paths;
  usual_paths.insert(key(usual_path));
  for (unsigned rank = 0; rank < thread_count; ++rank) {
    if (!doubts->by_thread[rank].has_doubted) usual_paths.insert(key(state_of<Path>(rank)));
  }
  for (unsigned rank = 0; rank < thread_count; ++rank) {
    const Output& output = doubts->by_thread[rank].output;
    if (!output.read.memory || !output.read.memory->is_global()) continue;
    const Path& path = state_of<Path>(rank);
    // A shuffle starts the path afresh.
    const bool covers_tests = path.comparisons == output.tests_before + output.tests_after;
    if (covers_tests && usual_paths.count(key(path))) report_finding(output.read);
  }
}

}  // namespace

// The compiler would have removed a read whose value no path uses, and there was only this path.
__attribute__((noinline)) static void judge_untested_output() {
  Output& output = own_thread().output;
  if (output.read.memory && output.tests_after == 0) report_finding(std::exchange(output, {}).read);
}

void UnwrittenCheck::thread_ended() {
  if (__builtin_expect(is_following_values, false)) judge_untested_output();
}

void UnwrittenCheck::settle() {
  if (is_following_values) judge_last_store();
}

void UnwrittenCheck::block_ended() {
  const unsigned thread_count = engine::current_block->thread_count();
  if (!std::exchange(is_following_values, false)) {
    usual_path = state_of<Path>(thread_count / 2);
    return;
  }
  judge_tested_outputs(thread_count);
  const bool is_by_all =
      thread_count > 1 && std::all_of(doubts->by_thread, doubts->by_thread + thread_count,
                                      [](const Thread& each) { return each.has_doubted; });
  for (const auto& [memory, read] : doubts->first_in_array) {
    if (!memory->knows_written()) continue;
    if (is_by_all ? !memory->written[read.address - memory->span.start]
                  : !memchr(memory->written, 1, memory->span.size)) {
      Finding of_blank = read;
      of_blank.problem = "blank array";
      report_finding(of_blank);
    }
  }
  doubts->first_in_array.clear();
  doubts->handed_on.clear();
  doubts->latest_poisoned = {};
  doubts->trail = {};
  doubts->poisoned_updates = 0;
  for (unsigned rank = 0; rank < thread_count; ++rank) doubts->by_thread[rank] = {};
}

// In global memory --sanitize counts any such read as an error, as a GPU's tool does. An atomic
// always uses the value.
void check_access(Tracked& memory, const Access& access, const Finding& finding) {
  if (is_following_values && (access.is_write || !may_complete_copy(access))) judge_last_store();
  if (is_following_values) suspect_index(finding);
  const Manner manner = finding.event.stamp.manner;
  const bool reads = !access.is_write || manner == Manner::accumulate || manner == Manner::extremum;
  if (!reads || !reads_unwritten(memory, access)) {
    if (is_following_values && !access.is_write && memory.is_shared) follow_read(memory, access);
  } else if (access.is_write || (is_sanitizing && !memory.is_shared)) {
    report_finding(finding);
  } else {
    Finding unused = finding;
    unused.problem = "uninitialised but unused";
    if (is_sanitizing) report_finding(unused);
    begin_doubt(finding, memory, access);
    remember_first_read(memory, finding);
    if (memory.is_global() && memory.element.is_integer) {
      (own_thread().possible_index = finding).problem = "uninitialised index";
    }
  }
  if (!access.is_write) return;
  if (is_following_values) follow_write(memory, access);
  if (memory.knows_written()) {
    memset(memory.written + (access.address - memory.span.start), 1, access.size);
  }
}

void follow_local(const Access& access, const Finding& finding, bool reads_unset) {
  if (reads_unset) return begin_doubt(finding, *finding.memory, access);
  if (!is_following_values) return;
  access.is_write ? follow_write(*finding.memory, access) : follow_read(*finding.memory, access);
}

void blame_held_value() {
  if (is_following_values && is_still_held(own_doubt())) report_finding(own_doubt().read);
}

void blame_held_global_value() {
  if (is_following_values && is_still_held(own_doubt()) && own_doubt().read.memory->is_global())
    report_finding(own_doubt().read);
}

void forget_local(engine::Span variable) {
  if (is_following_values) forget_handed_on(variable.start, variable.size);
}

// A zero among integers may as well be a thread's index or a flag, above all beside a constant.
__attribute__((noinline)) void note_comparison(Path before, Comparison comparison) {
  Thread& thread = own_thread();
  Doubt& doubt = thread.doubt;
  ++thread.output.tests_after;
  if (!doubt.read.memory || !(doubt.path == before)) return;
  const bool is_telling = doubt.value || comparison.is_floating ||
                          (!comparison.is_first_constant && !doubt.read.memory->is_shared);
  const bool is_compared = comparison.second == doubt.value ||
                           (comparison.first == doubt.value && !comparison.is_first_constant);
  if (!is_telling || !is_compared || is_test_of_conversion(comparison)) return;
  thread.compared_slot = slot_in_reduction(doubt, comparison);
  if (thread.compared_slot) {
    doubts->handed_on[thread.compared_slot] = doubt.read;
  } else {
    // An argument such as `beta` may be 0 as well, so diagnosis/value_uses.py reads what was
    // compared.
    if (doubt.value == 0 && doubt.read.memory->is_global())
      doubt.read.problem = "uninitialised in test";
    report_finding(doubt.read);
  }
  doubt = {};
}

void note_switch() { ++own_thread().output.tests_after; }

void UnwrittenCheck::printed(unsigned arguments, uintptr_t) {
  if (!is_following_values) return;
  const Doubt updated = std::exchange(own_thread().updated, {});
  if (arguments > 0 && !own_doubt().read.memory) own_doubt() = updated;
  if (is_still_held(own_doubt())) note_output();
}

// Reports the first element that is wholly unwritten.
void UnwrittenCheck::library_reads(const engine::Command& command, const char* argument,
                                   engine::Span elements, size_t element_bytes) {
  const Gaps gaps = gaps_in(elements, element_bytes);
  if (!gaps.count) return;
  char reader[100];
  snprintf(reader, sizeof reader, "`%s` of %s", argument, command.name);
  const Issued works[2] = {{reader}};
  Finding finding = {"uninitialised argument", {}, {}, gaps.memory, gaps.first};
  finding.event.stamp.site = command.site;
  finding.works = works;
  report_finding(finding);
}

void UnwrittenCheck::returned(engine::Span elements, size_t element_bytes) {
  const engine::HostAccess opening(elements.start, elements.size);
  const Gaps gaps = gaps_in(elements, element_bytes);
  if (!gaps.count) return;
  Finding finding = {"returned unwritten", {}, {}, gaps.memory, gaps.first, gaps.count};
  finding.event.stamp.site = gaps.memory->allocated_at;
  report_finding(finding);
}
}  // namespace nvcc_plugin::checks::unwritten
