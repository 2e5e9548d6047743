#include "warp_log.h"

#include <algorithm>

namespace nvcc_plugin::checks {
namespace {

// A long computation between two accesses is left out, or it would fill the memory.
constexpr unsigned kMostBlocksBetweenAccesses = 2048;

constexpr unsigned kStepsSearchedForFields = 16;

// Bounds the work that is wasted when the last lane parts from the others at once.
constexpr size_t kMostStepsCompared = 64;

}  // namespace

__attribute__((noinline)) void WarpLog::begin_off_path(unsigned lane) {
  if (!path_.length()) path_.restart(Flow::kStart, 0);
  Lane& own = lanes_[lane];
  own.latest = own.settled = Flow::kStart;
  own.blocks_since_access = 0;
  path_.leave(lane, 0);
  if (path_.origin() == Flow::kStart) path_.join(lane);
}

bool WarpLog::add(unsigned lane, const Transition& step, uintptr_t address) {
  if (path_.has(lane) && stays_on_path(lane, step, address)) return true;
  Lane& own = lanes_[lane];
  own.latest = step.to;
  if (!step.move.size && own.blocks_since_access == kMostBlocksBetweenAccesses) return false;
  own.blocks_since_access = step.move.size ? 0 : own.blocks_since_access + 1;
  own.steps.emplace_back(step.to, step.move, address);
  return true;
}

__attribute__((noinline)) bool WarpLog::stays_on_path(unsigned lane, const Transition& step,
                                                      uintptr_t address) {
  if (path_.take(lane, step, address)) return true;
  leave_path(lane);
  return false;
}

void WarpLog::leave_path(unsigned lane) {
  Lane& own = lanes_[lane];
  own.latest = path_.latest(lane);
  own.settled = path_.origin();
  own.blocks_since_access = 0;
  path_.leave(lane, path_.steps_taken(lane));
}

// The lane leaves the path, and its steps there from `first` on become its own.
void WarpLog::take_from_path(unsigned lane, size_t first) {
  if (path_.has(lane)) leave_path(lane);
  Lane& own = lanes_[lane];
  if (first && path_.steps_taken(lane)) own.settled = path_[first - 1].step.to;
  const size_t own_steps = own.steps.size();
  for (size_t index = first; index < path_.steps_taken(lane); ++index) {
    const auto& [step, request] = path_[index];
    own.steps.emplace_back(step.to, step.move, request ? request->addresses[lane] : 0);
  }
  if (own_steps) std::rotate(own.steps.begin(), own.steps.begin() + own_steps, own.steps.end());
  path_.leave(lane, 0);
}

bool WarpLog::join_fields(const Flow& flow, unsigned lane, Instruction instruction,
                          uintptr_t address, unsigned alignment) {
  take_from_path(lane, 0);
  std::vector<Step>& steps = lanes_[lane].steps;
  for (size_t back = 1; back <= kStepsSearchedForFields && back <= steps.size(); ++back) {
    Step& earlier = steps[steps.size() - back];
    if (earlier.address / alignment != address / alignment) continue;
    const Instruction other = Instruction::with_key(flow.key_of(earlier.node));
    if (other.operation != instruction.operation || other.site == instruction.site) continue;
    earlier = {earlier.node, {alignment, alignment, false}, address / alignment * alignment};
    return true;
  }
  return false;
}

// `request` comes with its lanes and their first addresses, and is used up.
void WarpLog::charge(const Flow& flow, Costs& costs, Flow::Node node, Move move, Request& request) {
  const Instruction instruction = Instruction::with_key(flow.key_of(node));
  request.warp = warp_;
  request.width = move.width;
  for (unsigned moved = 0; moved < move.size; moved += move.width) {
    if (moved) request.advance();
    if (move.may_merge) {
      merger_.add(costs, node, instruction, request);
    } else {
      costs.charge(node, instruction, request);
    }
  }
}

void WarpLog::charge(const Flow& flow, Costs& costs, const Cursors& at, size_t ahead,
                     unsigned lanes) {
  Request request;
  request.lanes = lanes;
  for (unsigned rest = lanes; rest; rest &= rest - 1) {
    request.addresses[__builtin_ctz(rest)] = at[__builtin_ctz(rest)][ahead].address;
  }
  const Step& first = at[__builtin_ctz(lanes)][ahead];
  charge(flow, costs, first.node, first.move, request);
}

void WarpLog::settle_path(const Flow& flow, Costs& costs, unsigned lanes, size_t steps) {
  for (size_t index = 0; index < steps; ++index) {
    const auto& [step, request] = path_[index];
    if (request) {
      request->lanes = lanes;
      charge(flow, costs, step.to, step.move, *request);
    }
    costs.count_execution(step.to, lanes, false);
  }
}

// Settles what the moving lanes did together, but for a step after which they part. All leave.
void WarpLog::dissolve_path(const Flow& flow, Costs& costs, unsigned unfinished) {
  unsigned moving = 0;
  size_t common = path_.length(), longest = 0;
  for (unsigned lane = 0; lane < 32; ++lane) {
    if (!pending(lane) && !(unfinished >> lane & 1)) continue;
    moving |= 1U << lane;
    common = std::min(common, path_.steps_taken(lane));
    longest = std::max(longest, pending(lane));
  }
  common = std::min(common, longest) - (common && longest > common);
  settle_path(flow, costs, moving, common);
  for (unsigned lane = 0; lane < 32; ++lane) take_from_path(lane, common);
}

// Settles the steps that all these lanes have in common, but for the last, after which they may
// part.
void WarpLog::run_in_step(const Flow& flow, Costs& costs, Cursors& at, unsigned lanes) {
  const Step* const leader = at[__builtin_ctz(lanes)];
  size_t common = kMostStepsCompared;
  for (unsigned rest = lanes; rest && common > 1; rest &= rest - 1) {
    const std::vector<Step>& steps = lanes_[__builtin_ctz(rest)].steps;
    const Step* const own = at[__builtin_ctz(rest)];
    const size_t most = std::min<size_t>(common, steps.data() + steps.size() - own);
    for (common = 1; common < most && own[common].node == leader[common].node;) ++common;
  }
  for (size_t ahead = 0; ahead + 1 < common; ++ahead) {
    if (leader[ahead].move.size) charge(flow, costs, at, ahead, lanes);
    costs.count_execution(leader[ahead].node, lanes, false);
  }
  for (unsigned rest = lanes; rest; rest &= rest - 1) at[__builtin_ctz(rest)] += common - 1;
}

void WarpLog::settle_lanes(Flow& flow, Costs& costs, unsigned unfinished) {
  flow.arrange();
  Cursors at;
  Flow::Rank waits_at[32];
  unsigned left = 0;
  const auto look_ahead = [&](unsigned lane) {
    const Lane& own = lanes_[lane];
    if (at[lane] == own.steps.data() + own.steps.size()) {
      left &= ~(1U << lane);
      return;
    }
    const Flow::Node next = at[lane]->node;
    const bool goes_round = flow.rank(next) <= flow.rank(own.settled);
    waits_at[lane] = goes_round ? flow.end_of_loop(next) : flow.rank(next);
  };
  for (unsigned lane = 0; lane < 32; ++lane) {
    at[lane] = lanes_[lane].steps.data();
    left |= 1U << lane;
    look_ahead(lane);
  }
  while (left && !(unfinished & ~left)) {
    unsigned leader = __builtin_ctz(left), together = 0;
    for (unsigned rest = left; rest; rest &= rest - 1) {
      const unsigned lane = __builtin_ctz(rest);
      if (waits_at[lane] < waits_at[leader]) leader = lane, together = 0;
      if (waits_at[lane] == waits_at[leader] && at[lane]->node == at[leader]->node) {
        together |= 1U << lane;
      }
    }
    if (together == left) run_in_step(flow, costs, at, together);
    if (at[leader]->move.size) charge(flow, costs, at, 0, together);
    const Flow::Node node = at[leader]->node;
    Flow::Node next = Flow::kStart;
    bool diverges = false;
    const unsigned lanes = together;
    for (; together; together &= together - 1) {
      const unsigned lane = __builtin_ctz(together);
      lanes_[lane].settled = at[lane]++->node;
      look_ahead(lane);
      if (!(left >> lane & 1)) continue;
      diverges |= next != Flow::kStart && next != at[lane]->node;
      next = at[lane]->node;
    }
    costs.count_execution(node, lanes, diverges);
  }
  for (unsigned lane = 0; lane < 32; ++lane) {
    std::vector<Step>& steps = lanes_[lane].steps;
    steps.erase(steps.begin(), steps.begin() + (at[lane] - steps.data()));
  }
}

void WarpLog::settle(Flow& flow, Costs& costs, unsigned unfinished) {
  if (path_.has_all_at_end()) {
    settle_path(flow, costs, ~0U, path_.length());
    path_.restart(path_.latest(0), ~0U);
  } else {
    dissolve_path(flow, costs, unfinished);
    settle_lanes(flow, costs, unfinished);
    begin_path();
  }
  if (!unfinished) merger_.flush(costs);
}

void WarpLog::finish(Flow& flow, Costs& costs) {
  if (!path_.has_all_at_end()) return settle(flow, costs);
  settle_path(flow, costs, ~0U, path_.length());
  path_.restart(Flow::kStart, 0);
  merger_.flush(costs);
}

void WarpLog::begin_path() {
  const Flow::Node origin = lanes_[0].latest;
  unsigned together = 0;
  for (unsigned lane = 0; lane < 32; ++lane) {
    together |= unsigned{lanes_[lane].steps.empty() && lanes_[lane].latest == origin} << lane;
  }
  path_.restart(origin, together);
}

}  // namespace nvcc_plugin::checks
