#include "races.h"

#include <string.h>

#include "containers/map.h"
#include "engine/block.h"
#include "host_code.h"
#include "locks.h"
#include "marks.h"
#include "per_thread.h"
#include "shortfall.h"

namespace nvcc_plugin::checks {
namespace {

constexpr char kRace[] = "race";
constexpr char kMarking[] = "marking";

// These two are judged once the value that is being written shows.
constexpr char kTwoWrites[] = "two writes";
constexpr char kWriteAfterRead[] = "write after read";

struct PendingWrite {
  Finding finding;
  char before[64];
  size_t compared;
  bool was_tested;
  bool overwrites;  // It races with a write, whatever else it races with.
};

__thread PendingWrite pending_write = {};  // Its address is null if there is none.

// Addresses that some thread has waited on. Volatile writes there take turns.
struct Flags : Set<const void*> {};

bool is_same_thread(const Stamp& a, const Stamp& b) {
  return a.block == b.block && a.thread == b.thread;
}

bool is_polling(const Shadow& shadow, size_t cell, const Stamp& now) {
  const auto repeats = [&now](ShadowStamp read) {
    return read.site() == now.site && is_same_thread(order::in_full(read), now);
  };
  return !is_same_thread(order::in_full(shadow.write(cell)), now) &&
         (repeats(shadow.first_read(cell)) || repeats(shadow.last_read(cell)));
}

bool share_a_warp(const Stamp& a, const Stamp& b) {
  return a.block == b.block && a.thread / warpSize == b.thread / warpSize;
}

const char* judge_beside_atomic(const Event& atomic, const Event& other) {
  if (other.stamp.is_atomic()) return nullptr;
  if (other.stamp.manner == Manner::is_volatile && !other.is_write) return nullptr;  // Polling.
  const Manner manner = atomic.stamp.manner;
  const bool is_idiom = other.is_write
                            ? manner == Manner::swap && other.stamp.manner != Manner::plain
                            : manner != Manner::accumulate;
  return is_idiom ? "beside atomic" : kRace;
}

// Names the problem with two accesses that nothing orders, or returns null.
const char* judge(const Event& earlier, const Event& now, const void* address, bool is_shared) {
  if (earlier.stamp.is_atomic()) return judge_beside_atomic(earlier, now);
  if (now.stamp.is_atomic()) return judge_beside_atomic(now, earlier);
  const int volatiles =
      (earlier.stamp.manner == Manner::is_volatile) + (now.stamp.manner == Manner::is_volatile);
  if (volatiles > 0 && share_a_warp(earlier.stamp, now.stamp)) return "lockstep";
  const bool is_flag = volatiles == 2 && engine::singleton<Flags>().count(address);
  if (earlier.is_write && now.is_write && !is_flag) return kTwoWrites;
  if (volatiles == 2) return is_shared ? "volatile flag" : nullptr;
  if (now.is_write) return kWriteAfterRead;
  return !is_shared && marks::is_mark(earlier.stamp) ? kMarking : kRace;
}

// A race between blocks is the graver, since the cure for one within a block would leave it.
int gravity(const char* problem, const Stamp& earlier, const Stamp& now) {
  if (!problem) return 0;
  const int kind = problem == kRace             ? 4
                   : problem == kWriteAfterRead ? 3
                   : problem == kTwoWrites      ? 2
                                                : 1;
  return 2 * kind + (earlier.block != now.block);
}

// Keeps the gravest conflict of an access, so that one access makes one finding.
void consider(Finding& finding, ShadowStamp stamp, bool is_write) {
  const Stamp& now = finding.event.stamp;
  if (stamp.time() < order::times.separation || (stamp.is_atomic() && now.is_atomic())) return;
  const Event earlier = {order::in_full(stamp), is_write};
  if (order::precedes(earlier.stamp, now)) return;
  // Each block has shared memory of its own, though here they use the same addresses in turn.
  if (finding.memory->is_shared && earlier.stamp.block != now.block) return;
  const char* problem = judge(earlier, finding.event, finding.address, finding.memory->is_shared);
  if (gravity(problem, earlier.stamp, now) <= gravity(finding.problem, finding.other.stamp, now)) {
    return;
  }
  finding.problem = problem;
  finding.other = earlier;
}

// Whether `now` can stand for `earlier`, in that whatever races with the one races with the other.
bool supersedes(const Tracked& memory, ShadowStamp stamp, const Stamp& now) {
  if (stamp.time() < order::times.separation) return true;
  const Stamp earlier = order::in_full(stamp);
  return (memory.is_shared && earlier.block != now.block) || order::precedes(earlier, now);
}

void record_read(const Tracked& memory, size_t cell, const Stamp& now) {
  ShadowStamp& first_read = memory.shadow.first_read(cell);
  (supersedes(memory, first_read, now) ? first_read : memory.shadow.last_read(cell)) = now;
}

void check_cell(Finding& finding, size_t cell) {
  const Tracked& memory = *finding.memory;
  const Shadow& shadow = memory.shadow;
  const Stamp& now = finding.event.stamp;
  ShadowStamp &write = shadow.write(cell), &first_read = shadow.first_read(cell);
  consider(finding, write, true);
  // A plain write is spared: the thread that draws a counter's last ticket may reset it.
  if (write.is_atomic() && (now.is_atomic() || !finding.event.is_write)) {
    consider(finding, shadow.write_before_atomics(cell), true);
    consider(finding, shadow.first_atomic(cell), true);
  }
  if (!finding.event.is_write) return record_read(memory, cell, now);
  consider(finding, first_read, false);
  consider(finding, shadow.last_read(cell), false);
  if (now.is_atomic()) {
    ShadowStamp& first_atomic = shadow.first_atomic(cell);
    if (!write.is_atomic()) shadow.write_before_atomics(cell) = write;
    if (!write.is_atomic() || supersedes(memory, first_atomic, now)) first_atomic = now;
  }
  write = now;
}

void await_value(const Finding& finding, bool was_tested, bool overwrites) {
  PendingWrite& write = pending_write;
  write.finding = finding;
  write.was_tested = was_tested;
  write.overwrites = overwrites;
  write.compared = finding.size < sizeof write.before ? finding.size : sizeof write.before;
  if (finding.problem) memcpy(write.before, finding.address, write.compared);
}

__attribute__((noinline)) void report_race(PendingWrite& write) {
  Finding& finding = write.finding;
  const Stamp& stamp = finding.event.stamp;
  const bool is_same = memcmp(write.before, finding.address, write.compared) == 0;
  if (finding.problem == kTwoWrites) {
    finding.problem = is_same ? "same value" : kRace;
    if (is_same) results::note_repeated_write(finding);
  } else if (finding.problem == kWriteAfterRead) {
    finding.problem = marks::is_mark(stamp) && (is_same || !write.overwrites) ? kMarking : kRace;
  }
  report_finding(finding);
}

void judge_value(PendingWrite& write) {
  const Finding& finding = write.finding;
  if (finding.size >= sizeof(void*)) host_code::note_device_made(finding.address, finding.size);
  marks::note_write(*finding.memory, finding.address, finding.size, finding.event.stamp,
                    write.was_tested);
  if (finding.problem) report_race(write);
}

}  // namespace

void RaceCheck::grid_ended(bool) { locks::forget(); }
void RaceCheck::block_began() { marks::begin_block(); }
void RaceCheck::thread_began() { marks::begin_thread(); }
void RaceCheck::settle() { judge_pending_write(); }

void judge_pending_write() {
  if (locks::has_pending_write()) locks::judge_pending_write();
  if (!pending_write.finding.address) return;
  judge_value(pending_write);
  pending_write.finding.address = nullptr;
}

bool has_pending_write() { return pending_write.finding.address || locks::has_pending_write(); }

bool may_complete_copy(const Access& read) {
  const Finding& write = pending_write.finding;
  return write.address && write.event.stamp.thread == running_rank() && write.size == read.size &&
         (read.is_aggregate || read.size > sizeof(double) || write.memory->element.is_class);
}

void prepare_for_access(const Access& access, Manner manner) {
  // The copy of a struct announces its write before its read, and only then makes both.
  const Finding& write = pending_write.finding;
  const bool is_own = write.address && write.event.stamp.thread == running_rank();
  const bool may_be_source =
      is_own && !access.is_write && manner == Manner::plain && access.address != write.address;
  if (!may_be_source) judge_pending_write();
}

void check_races(Tracked& memory, const char* address, size_t size, Event event) {
  const size_t offset = address - memory.span.start;
  Shadow& shadow = memory.shadow;
  const unsigned shift = shadow.shift();
  const size_t first_cell = offset >> shift;
  Stamp& now = event.stamp;
  const Stamp previous = order::in_full(shadow.write(first_cell));
  const bool follows_swap = event.is_write && previous.manner == Manner::swap &&
                            (!memory.is_shared || previous.block == now.block);
  if (follows_swap && now.manner == Manner::plain && !order::is_in_past_phase(previous)) {
    now.manner = Manner::after_swap;
  }
  if (now.manner == Manner::is_volatile && !event.is_write && is_polling(shadow, first_cell, now)) {
    engine::singleton<Flags>().insert(address);
  }
  Finding finding = {nullptr, event, {}, &memory, address, size};
  for (size_t cell = first_cell; cell < (offset + size) >> shift; ++cell) check_cell(finding, cell);

  if (!event.is_write) {
    if (!memory.is_shared) marks::note_read(now.thread, address);
  } else if (order::has_fenced() && (follows_swap || now.manner != Manner::plain)) {
    order::release(address, order::prepare_release());
  } else if (follows_swap || now.manner == Manner::swap) {
    locks::note_write(address, size, now);
  }
  if (event.is_write && !now.is_atomic()) {
    await_value(finding, marks::has_tested(now.thread, address), !order::precedes(previous, now));
  } else if (finding.problem) {
    report_finding(finding);
  }
}

}  // namespace nvcc_plugin::checks
