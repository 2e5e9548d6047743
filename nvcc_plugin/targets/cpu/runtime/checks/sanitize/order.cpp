#include "order.h"

#include "containers/map.h"
#include "containers/vector.h"
#include "engine/block.h"
#include "per_thread.h"

namespace nvcc_plugin::checks::order {
namespace {

using engine::kLanes;
using engine::kMaxWarps;

// Each time is that of the latest synchronisation between two parties. One left by an earlier block
// is older than any access of this one, so it needs no clearing.
struct BlockOrder {
  uint32_t number;
  bool has_fenced;
  Time start;
  Time barrier;
  Time whole_warp[kMaxWarps];
  Time between_warps[kMaxWarps][kMaxWarps];
  Time between_lanes[kMaxWarps][kLanes][kLanes];

  // The latest release that a thread knows of through its warp, or through its block.
  struct Shared {
    Time by_any;
    Time by_all;
  } acquired_in_warp[kMaxWarps], acquired_in_block;
};

// The latest that it knows of by itself.
struct Acquired {
  Time time;
};

// An acquirer is taken to know every release up to the one that it saw, of whichever flag. That
// follows any chain of flags at no cost; the price is that two different locks count as one.
struct Releases {
  Map<const void*, Time> latest_at;
  Map<uint32_t, Vector<Release>> by_block;
};

// From `start` until the next turn, only this block ran.
struct Turn {
  Time start;
  uint32_t block;
};

struct Turns : Vector<Turn> {};

bool has_releases;
__thread BlockOrder* this_block;

void advance(Time& time, Time to) {
  if (time < to) time = to;
}

__attribute__((noinline)) uint32_t block_at(Time time) {
  const Turns& turns = engine::singleton<Turns>();
  if (turns.empty() || time < turns[0].start) return 0;
  // The search starts from the latest, since neighbouring blocks share the most.
  size_t high = turns.size(), low = high - 1;
  for (size_t step = 1; turns[low].start > time; step *= 2) {
    high = low;
    low -= step < low ? step : low;
  }
  while (high - low > 1) {
    const size_t middle = (low + high) / 2;
    (turns[middle].start > time ? high : low) = middle;
  }
  return turns[low].block;
}

__attribute__((noinline)) bool was_released_by(const Stamp& earlier, Time known) {
  const auto& by_block = engine::singleton<Releases>().by_block;
  const auto found = by_block.find(earlier.block);
  if (found == by_block.end()) return false;
  const Vector<Release>& releases = found->second;
  size_t low = 0;
  for (size_t high = releases.size(); low < high;) {
    const size_t middle = (low + high) / 2;
    if (releases[middle].time <= earlier.time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  for (; low < releases.size() && releases[low].time <= known; ++low) {
    const Release& release = releases[low];
    if (release.barrier > earlier.time || release.thread / kLanes == earlier.thread / kLanes) {
      return true;
    }
  }
  return false;
}

__attribute__((noinline)) bool precedes_by_warp_or_flag(Stamp earlier, Stamp now) {
  const BlockOrder& block = *this_block;
  const unsigned warp = now.thread / kLanes, earlier_warp = earlier.thread / kLanes;
  if (earlier.block == now.block) {
    Time met = block.between_warps[warp][earlier_warp];
    if (warp == earlier_warp) {
      advance(met, block.whole_warp[warp]);
      advance(met, block.between_lanes[warp][now.thread % kLanes][earlier.thread % kLanes]);
    }
    if (earlier.time < met) return true;
  }
  if (!has_releases) return false;
  Time known = state_of<Acquired>(now.thread).time;
  advance(known, block.acquired_in_warp[warp].by_all);
  advance(known, block.acquired_in_block.by_all);
  return known > earlier.time && was_released_by(earlier, known);
}

}  // namespace

void separate() {
  times.separation = ++times.now;
  if (std::exchange(has_releases, false)) engine::singleton<Releases>() = {};
}

bool is_running_out() { return times.now > UINT32_MAX / 2; }

void begin_block(uint32_t number) {
  engine::worker_state(this_block);
  this_block->number = number;
  this_block->start = this_block->barrier = times.now + 1;
  resume_block();
  this_block->has_fenced = false;
  ready_rare_states<Acquired>();
  this_block->acquired_in_block = {};
  for (auto& warp : this_block->acquired_in_warp) warp = {};
}

void resume_block() {
  times.turn = ++times.now;
  times.block = this_block->start;
  times.barrier = this_block->barrier;
  engine::singleton<Turns>().push_back({times.turn, this_block->number});
}

void forget_blocks() { engine::singleton<Turns>().clear(); }

void pass_barrier() {
  times.barrier = this_block->barrier = ++times.now;
  this_block->acquired_in_block.by_all = this_block->acquired_in_block.by_any;
}

void synchronize_warp(unsigned warp, unsigned lanes) {
  ++times.now;
  this_block->acquired_in_warp[warp].by_all = this_block->acquired_in_warp[warp].by_any;
  if (lanes == ~0U) {
    this_block->whole_warp[warp] = times.now;
    return;
  }
  auto& met = this_block->between_lanes[warp];
  for (unsigned other = 0; other < kLanes; ++other) {
    Time known = lanes >> other & 1 ? times.now : 0;
    for (unsigned rest = lanes; rest && known != times.now; rest &= rest - 1) {
      advance(known, met[engine::first_lane(rest)][other]);
    }
    for (unsigned rest = lanes; rest; rest &= rest - 1)
      met[engine::first_lane(rest)][other] = known;
  }
}

void synchronize_tile(unsigned first, unsigned count) {
  ++times.now;
  for (unsigned one = first; one < first + count; one += kLanes) {
    for (unsigned other = first; other < first + count; other += kLanes) {
      this_block->between_warps[one / kLanes][other / kLanes] = times.now;
    }
  }
}

void fence() { this_block->has_fenced = true; }

void acquire(const void* address) {
  if (!has_releases) return;
  const auto& latest_at = engine::singleton<Releases>().latest_at;
  const auto found = latest_at.find(address);
  if (found == latest_at.end()) return;
  const unsigned thread = engine::thread_rank();
  advance(rare_state_of<Acquired>().time, found->second);
  advance(this_block->acquired_in_warp[thread / kLanes].by_any, found->second);
  advance(this_block->acquired_in_block.by_any, found->second);
}

bool has_fenced() { return this_block->has_fenced; }

bool has_flags() { return has_releases || has_fenced(); }

Release prepare_release() { return {++times.now, this_block->barrier, engine::thread_rank()}; }

void release(const void* address, const Release& release) {
  has_releases = true;
  Releases& releases = engine::singleton<Releases>();
  releases.latest_at[address] = release.time;
  releases.by_block[this_block->number].push_back(release);
}

Stamp stamp(Manner manner, Site site) {
  Stamp now = {};
  now.block = this_block->number;
  now.time = times.now;
  now.thread = running_rank();
  now.manner = manner;
  now.site = site;
  return now;
}

uint32_t block_of(ShadowStamp stamp) { return block_at(stamp.time()); }

Stamp in_full(ShadowStamp stamp) {
  Stamp full = {};
  full.block = stamp.time() >= times.turn ? this_block->number : block_at(stamp.time());
  full.time = stamp.time();
  full.thread = stamp.thread();
  full.manner = stamp.manner();
  full.site = stamp.site();
  return full;
}

bool is_in_past_phase(const Stamp& stamp) {
  return stamp.time < times.separation ||
         (stamp.block == this_block->number && stamp.time < this_block->barrier);
}

bool precedes(const Stamp& earlier, const Stamp& now) {
  if (earlier.time < times.separation) return true;
  const bool is_plainly_so = earlier.block == now.block &&
                             (earlier.thread == now.thread || earlier.time < this_block->barrier);
  return is_plainly_so || precedes_by_warp_or_flag(earlier, now);
}

}  // namespace nvcc_plugin::checks::order
