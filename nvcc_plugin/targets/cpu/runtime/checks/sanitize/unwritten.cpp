#include "unwritten.h"

#include <stdio.h>
#include <string.h>

#include <map>
#include <vector>

#include "host_code.h"

namespace nvcc_plugin::checks::unwritten {
namespace {

// A thread holds a value that came from unwritten memory.
struct Doubt {
  Finding read;  // Its memory is null if there is no doubt.
  Path path;     // As it was when the thread got the value.
  uint64_t value;
  bool is_summed;  // A loop has gone on to the next such value, with no test but its own.
};

struct Doubts {
  Doubt by_thread[engine::kMaxThreads];
  std::map<const char*, Finding> in_shared_memory;
  std::vector<std::pair<Tracked*, Finding>> first_in_array;
};

__thread Doubts* doubts;

// With no flag memory is not poisoned, since a program may count on finding zeros.
bool is_untouched(const Tracked& memory, size_t byte) {
  return static_cast<unsigned char>(memory.span.start[byte]) == (is_thorough ? kPoison : 0);
}

// Without the poison, a write that went unobserved cannot be told from none.
bool has_seen_all_writes(const Tracked& memory) {
  if (!memory.is_shared && !memory.knows_written()) return false;
  if (is_thorough) return true;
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
    unwritten += !is_written && is_untouched(memory, byte);
  }
  // A few bytes of a value that was written unobserved may equal the poison by chance.
  if (is_scalar && unwritten > 0 && unwritten < access.size && memory.written) {
    return memchr(memory.written + offset, 1, access.size);
  }
  return unwritten == access.size;
}

void report(Finding read, const char* problem = "uninitialised") {
  read.problem = problem;
  report_finding(read);
}

Doubt& own_doubt() { return doubts->by_thread[running_rank()]; }

// Whether the thread has had no chance to drop the value.
bool is_still_held(const Doubt& doubt) {
  return doubt.read.memory && (doubt.is_summed || doubt.path == state_of<Path>());
}

void begin_doubt(const Finding& read, const Access& access) {
  engine::worker_state(doubts);
  is_following_values = true;
  Doubt& doubt = own_doubt();
  if (is_still_held(doubt)) return;
  const Path& path = state_of<Path>();
  // Threads past the edge of a tile often sum what is in shared memory, and store nothing of it.
  const bool is_summed = doubt.read.memory && !read.memory->is_shared &&
                         doubt.read.event.stamp.site == read.event.stamp.site &&
                         path.comparisons == doubt.path.comparisons + 1;
  doubt = {read, path, 0, is_summed};
  memcpy(&doubt.value, access.address,
         access.size < sizeof doubt.value ? access.size : sizeof doubt.value);
}

// An array that nothing fills may be only searched, with a test before each use.
void remember_first_read(Tracked& memory, const Finding& read) {
  if (memory.is_shared || memory.is_heap || memory.was_judged_blank) return;
  memory.was_judged_blank = true;
  doubts->first_in_array.emplace_back(&memory, read);
}

void follow_write(const Tracked& memory, const Access& access) {
  Doubt& doubt = own_doubt();
  auto& in_shared_memory = doubts->in_shared_memory;
  if (memory.is_shared) {
    in_shared_memory.erase(in_shared_memory.lower_bound(access.address),
                           in_shared_memory.lower_bound(access.address + access.size));
  }
  if (!is_still_held(doubt)) return;
  if (memory.is_shared) {
    in_shared_memory[access.address] = doubt.read;
  } else {
    report(doubt.read);
  }
  doubt = {};
}

void follow_shared_read(const Access& access) {
  const auto found = doubts->in_shared_memory.find(access.address);
  if (found != doubts->in_shared_memory.end()) begin_doubt(found->second, access);
}

}  // namespace

void UnwrittenCheck::thread_began() {
  if (is_following_values) own_doubt() = {};
}

void UnwrittenCheck::block_ended() {
  if (!std::exchange(is_following_values, false)) return;
  for (const auto& [memory, read] : doubts->first_in_array) {
    if (memory->knows_written() && !memchr(memory->written, 1, memory->span.size)) report(read);
  }
  doubts->first_in_array.clear();
  doubts->in_shared_memory.clear();
  for (unsigned rank = 0; rank < engine::current_block->thread_count(); ++rank) {
    doubts->by_thread[rank] = {};
  }
}

// In global memory --sanitize counts any such read as an error, as a GPU's tool does. An atomic
// always uses the value.
void check_access(Tracked& memory, const Access& access, const Finding& finding) {
  const Manner manner = finding.event.stamp.manner;
  const bool reads = !access.is_write || manner == Manner::accumulate || manner == Manner::extremum;
  if (!reads || !reads_unwritten(memory, access)) {
    if (is_following_values && !access.is_write && memory.is_shared) follow_shared_read(access);
  } else if (access.is_write || (is_thorough && !memory.is_shared)) {
    report(finding);
  } else {
    if (is_thorough) report(finding, "uninitialised but unused");
    begin_doubt(finding, access);
    remember_first_read(memory, finding);
  }
  if (!access.is_write) return;
  if (is_following_values) follow_write(memory, access);
  if (memory.knows_written()) {
    memset(memory.written + (access.address - memory.span.start), 1, access.size);
  }
}

// A zero among integers may as well be a thread's index or a flag, above all beside a constant.
__attribute__((noinline)) void note_comparison(Path before, Comparison comparison) {
  Doubt& doubt = own_doubt();
  if (!doubt.read.memory || !(doubt.path == before)) return;
  const bool is_telling = doubt.value || comparison.is_floating ||
                          (!comparison.is_first_constant && !doubt.read.memory->is_shared);
  const bool is_compared = comparison.second == doubt.value ||
                           (comparison.first == doubt.value && !comparison.is_first_constant);
  if (is_telling && is_compared) report(std::exchange(doubt, {}).read);
}

void UnwrittenCheck::printed(unsigned, uintptr_t) {
  if (is_following_values && is_still_held(own_doubt()))
    report(std::exchange(own_doubt(), {}).read);
}

// Reports the first element that is wholly unwritten.
void UnwrittenCheck::library_reads(const engine::Command& command, const char* argument,
                                   engine::Span elements, size_t element_bytes) {
  const Tracked* memory = nearest_allocation(elements.start);
  if (!memory || !memory->span.contains(elements.start) || !has_seen_all_writes(*memory)) return;
  const size_t start = elements.start - memory->span.start;
  if (!memchr(memory->written + start, 0, elements.size)) return;
  for (size_t offset = start; offset < start + elements.size; offset += element_bytes) {
    size_t byte = offset;
    while (byte < offset + element_bytes && !memory->written[byte] && is_untouched(*memory, byte)) {
      ++byte;
    }
    if (byte < offset + element_bytes) continue;
    char reader[100];
    snprintf(reader, sizeof reader, "`%s` of %s", argument, command.name);
    const Issued works[2] = {{reader}};
    Finding finding = {"uninitialised argument", {}, {}, memory, memory->span.start + offset};
    finding.event.stamp.site = command.site;
    finding.works = works;
    return report_finding(finding);
  }
}

}  // namespace nvcc_plugin::checks::unwritten
