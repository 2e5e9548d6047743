// Chooses the thread that runs next, once a whole warp waits.
#include <stdio.h>

#include "block.h"
#include "observer.h"

namespace nvcc_plugin::engine {
namespace {

// A thread that gets nowhere this often in a row is taken to be waiting for another.
constexpr unsigned kPollsPerTurn = 32;
constexpr unsigned kBlockPollsPerTurn = 8192;

// A warp in lockstep may be spinning on a volatile, so the other warps and lanes get turns too.
constexpr unsigned kRoundsPerTurn = 128;
constexpr unsigned kRoundsOfPatience = 1024;

}  // namespace

// The usual case, in one pass: all 32 lanes have given the full mask.
bool Block::complete_whole_exchange(Warp& warp) {
  Fiber* const fibers = warp.fibers;
  unsigned agreed = warp.alive;
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    agreed &= fibers[lane].mask & -unsigned{fibers[lane].is_exchanging};
    exchanges_->values[lane] = fibers[lane].value;
  }
  if (agreed != ~0U) return false;
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    fibers[lane].exchange = exchanges_;
    fibers[lane].is_exchanging = false;
  }
  warp.ready = exchanges_->lanes = ~0U;
  warp.exchanging = 0;
  if (block_observer) block_observer->warp_synchronized(&warp - warps_, ~0U);
  return true;
}

bool Block::complete_exchanges(Warp& warp) {
  if (complete_whole_exchange(warp)) return true;
  Fiber* const fibers = warp.fibers;
  for (unsigned each = warp.alive; each; each &= each - 1) {
    if (fibers[first_lane(each)].is_exchanging) warp.exchanging |= each & -each;
  }
  Exchange* result = exchanges_;
  for (unsigned rest = warp.exchanging; rest;) {
    const unsigned mask = fibers[first_lane(rest)].mask;
    unsigned lanes = 0;
    for (unsigned each = rest; each; each &= each - 1) {
      if (fibers[first_lane(each)].mask == mask) lanes |= each & -each;
    }
    rest &= ~lanes;
    if (mask & warp.alive & ~lanes) continue;
    result->lanes = lanes;
    for (unsigned each = lanes; each; each &= each - 1) {
      Fiber& fiber = fibers[first_lane(each)];
      result->values[fiber.lane] = fiber.value;
      fiber.exchange = result;
      fiber.is_exchanging = false;
    }
    ++result;
    warp.exchanging &= ~lanes;
    warp.ready |= lanes;
    if (block_observer) block_observer->warp_synchronized(&warp - warps_, lanes);
  }
  return warp.ready;
}

// Where paths do not tell, sites do: code is laid out in the source's order.
unsigned Block::furthest_behind(const Warp& warp, unsigned waiting) const {
  const Path* const own_paths = &paths[(&warp - warps_) * kLanes];
  unsigned chosen = first_lane(waiting), lanes = 0;
  for (unsigned rest = waiting; rest; rest &= rest - 1) {
    const unsigned lane = first_lane(rest);
    int order = compare(own_paths[lane], own_paths[chosen]);
    if (order == 0)
      order = (warp.sites[lane] > warp.sites[chosen]) - (warp.sites[lane] < warp.sites[chosen]);
    if (order < 0) chosen = lane, lanes = 0;
    if (order <= 0) lanes |= rest & -rest;
  }
  return lanes;
}

// Lanes that are furthest behind go first, so those that skipped a branch wait for those that took
// it.
bool Block::release_converged(Warp& warp) {
  const bool is_patient = warp.passed_over < kRoundsOfPatience;
  const unsigned lanes = is_patient ? furthest_behind(warp, warp.converging) : warp.converging;
  warp.converging &= ~lanes;
  warp.passed_over = warp.converging ? warp.passed_over + 1 : 0;
  warp.ready = warp.converged = lanes;
  return lanes;
}

void Block::release_stepping(Warp& warp) {
  warp.ready = furthest_behind(warp, warp.stepping);
  if (warp.steps_passed_over >= kRoundsOfPatience) warp.ready = warp.stepping;
  warp.stepping &= ~warp.ready;
  warp.steps_passed_over = warp.stepping ? warp.steps_passed_over + 1 : 0;
}

bool Block::wake_within(Warp& warp) {
  const bool has_exchanges = std::exchange(warp_is_exchanging, false) || warp.exchanging;
  if (has_exchanges && complete_exchanges(warp)) return true;
  if (warp.stepping) {
    if (++warp.steps <= kRoundsPerTurn) release_stepping(warp);
    return warp.ready;
  }
  if (!warp.converging) return false;
  if (++warp.rounds <= kRoundsPerTurn) return release_converged(warp);
  was_polling_ = true;
  return false;
}

bool Block::release_tile_barriers() {
  bool released = false;
  for (unsigned index = 0; index < warp_count_; ++index) {
    if (!warps_[index].at_tile_barrier) continue;
    const unsigned first = warps_[index].tile_first, count = warps_[index].tile_count;
    const unsigned last = first + count < thread_count_ ? first + count - 1 : thread_count_ - 1;
    Warp *const begin = &warps_[first / kLanes], *const end = &warps_[last / kLanes] + 1;
    unsigned missing = 0;
    for (Warp* warp = begin; warp != end; ++warp) missing |= warp->alive ^ warp->at_tile_barrier;
    if (missing) continue;
    for (Warp* warp = begin; warp != end; ++warp) {
      warp->ready = std::exchange(warp->at_tile_barrier, 0);
    }
    if (block_observer) block_observer->tile_synchronized(first, last + 1 - first);
    released = true;
  }
  return released;
}

bool Block::release_barrier() {
  unsigned arrived = 0;
  for (unsigned index = 0; index < warp_count_; ++index) {
    const Warp& warp = warps_[index];
    if (warp.at_barrier() != warp.alive) return false;
    arrived += warp.alive == ~0U ? kLanes : __builtin_popcount(warp.alive);
  }
  if (arrived == 0) return false;
  for (unsigned index = 0; index < warp_count_; ++index) {
    warps_[index].ready = warps_[index].alive;
  }
  ++barriers_passed;
  votes = {arrived, std::exchange(agreeing, 0)};
  if (block_observer) block_observer->barrier_released();
  return true;
}

// Lines up the warp's first run of neighbouring lanes that are ready.
Handover Block::resume(Warp& warp) {
  Fiber *const from = running_fiber, *const next = &warp.fibers[first_lane(warp.ready)];
  const unsigned later = warp.ready & (warp.ready + (warp.ready & -warp.ready));
  last_in_line = &warp.fibers[kLanes - 1 - __builtin_clz(warp.ready ^ later)];
  warp.ready = later;
  warp_ = &warp;
  running_fiber = next;
  threadIdx = next->index;
  return {&from->context, &next->context};
}

Handover Block::reschedule() {
  Warp* warp = &suspend();
  warp->alive &= ~std::exchange(returned_lanes, 0);
  if (warp->ready || wake_within(*warp)) return resume(*warp);
  for (bool is_full_pass = false;; is_full_pass = true) {
    for (warp = is_full_pass ? first_warp_ : warp->next; warp; warp = warp->next) {
      warp->steps = 0;
      if (!warp->stepping) warp->rounds = 0;
      warp->ready |= std::exchange(warp->yielded, 0);
      if (warp->ready || wake_within(*warp)) return resume(*warp);
    }
    if (std::exchange(was_polling_, false)) stall_watch_.note_polling(*this);
    if (!release_barrier() && !release_tile_barriers() && is_full_pass) break;
  }
  for (unsigned index = 0; index < warp_count_; ++index) {
    if (warps_[index].alive) report_deadlock();
  }
  return {&running_fiber->context, &home_->context};
}

void Block::report_deadlock() {
  char detail[400] =
      "Deadlock: some threads of a block wait at the barrier of a tile, and the rest of that tile "
      "at another barrier. Every thread of a group must reach its sync().";
  for (Warp* warp = warps_; warp != warps_ + warp_count_; ++warp) {
    if (!warp->exchanging) continue;
    const unsigned lane = first_lane(warp->exchanging), mask = warp->fibers[lane].mask;
    threadIdx = warp->fibers[lane].index;
    snprintf(detail, sizeof detail,
             "Deadlock: a warp function (a shuffle, a vote or __syncwarp) waits for the lanes in "
             "its mask 0x%08x, but some of them wait %s. Every lane in the mask must make the same "
             "call with the same mask.",
             mask, mask & warp->at_barrier() ? "at __syncthreads()" : "elsewhere");
    break;
  }
  raise_fault(Status::launch_timeout, detail);
}

// Not inlined, so that the switch leaves the caller's registers on the stack for fingerprint().
__attribute__((noinline)) unsigned Block::converge(uintptr_t site) {
  Warp& warp = suspend();
  warp.sites[running_fiber->lane] = site;
  warp.converging |= 1U << running_fiber->lane;
  hand_over();
  return warp.converged;
}

__attribute__((noinline)) void Block::step(uintptr_t code) {
  Warp& warp = suspend();
  warp.sites[running_fiber->lane] = code;
  warp.stepping |= 1U << running_fiber->lane;
  hand_over();
}

void Block::poll() {
  if (runs_gangs_) return;  // No loop of theirs can depend on what an atomic function returns.
  grid_->note_polling();
  if (block_observer) block_observer->polled();
  const unsigned rank = thread_rank();
  if (std::exchange(poller_, rank) != rank) polls_by_poller_ = 0;
  if (++polls_by_poller_ < kPollsPerTurn && ++polls_ < kBlockPollsPerTurn) return;
  polls_ = polls_by_poller_ = 0;
  yield();
}

void Block::yield() {
  Warp& warp = suspend();
  warp.yielded |= 1U << running_fiber->lane;
  was_polling_ = true;
  hand_over();
}

}  // namespace nvcc_plugin::engine
