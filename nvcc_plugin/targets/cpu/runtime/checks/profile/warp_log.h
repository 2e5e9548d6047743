// Records the steps of a warp's lanes, which run one after another, and replays them together as a
// GPU would: lanes part at a branch, meet again after it, and begin each turn of a loop as one.
#pragma once

#include <vector>

#include "common_path.h"
#include "costs.h"
#include "merger.h"

namespace nvcc_plugin::checks {

class WarpLog {
 public:
  WarpLog(unsigned warp, CommonPath::Cursor* lanes) : warp_(warp), path_(lanes) {}

  void begin_thread(unsigned lane) {
    is_rare(path_.origin() != Flow::kStart) ? begin_off_path(lane) : path_.join(lane);
  }

  // The flow must already lead from latest(lane) to where the step goes. False if the step was left
  // out, as part of a long computation.
  bool add(unsigned lane, const Transition& step, uintptr_t address = 0);
  Flow::Node latest(unsigned lane) const {
    return path_.has(lane) ? path_.latest(lane) : lanes_[lane].latest;
  }

  // Makes an access part of the lane's recent one to another field of the same aligned struct, as
  // nvcc would. False if there is none.
  bool join_fields(const Flow& flow, unsigned lane, Instruction instruction, uintptr_t address,
                   unsigned alignment);

  // Turns steps into costs, until one of the `unfinished` lanes has none left.
  void settle(Flow& flow, Costs& costs, unsigned unfinished = 0);

  // The same, once all of its threads have ended.
  void finish(Flow& flow, Costs& costs);

  size_t pending(unsigned lane) const {
    return path_.steps_taken(lane) + lanes_[lane].steps.size();
  }

 private:
  struct Step {
    // Made in place: a copy would wait for the stores of its fields, at several times the cost.
    Step(Flow::Node at, Move how, uintptr_t where) : address(where), node(at), move(how) {}

    uintptr_t address;
    Flow::Node node;
    Move move;
  };

  struct alignas(64) Lane {   // A power of two, so that finding one is a shift.
    std::vector<Step> steps;  // Since it left the common path.
    Flow::Node latest = Flow::kStart;
    Flow::Node settled = Flow::kStart;
    unsigned blocks_since_access = 0;
  };

  using Cursors = const Step* [32];

  void begin_off_path(unsigned lane);
  bool stays_on_path(unsigned lane, const Transition& step, uintptr_t address);
  void leave_path(unsigned lane);
  void take_from_path(unsigned lane, size_t first);
  void settle_path(const Flow& flow, Costs& costs, unsigned lanes, size_t steps);
  void dissolve_path(const Flow& flow, Costs& costs, unsigned unfinished);
  void begin_path();
  void settle_lanes(Flow& flow, Costs& costs, unsigned unfinished);
  void charge(const Flow& flow, Costs& costs, Flow::Node node, Move move, Request& request);
  void charge(const Flow& flow, Costs& costs, const Cursors& at, size_t ahead, unsigned lanes);
  void run_in_step(const Flow& flow, Costs& costs, Cursors& at, unsigned lanes);

  const unsigned warp_;
  CommonPath path_;
  Lane lanes_[32];
  Merger merger_;
};

}  // namespace nvcc_plugin::checks
