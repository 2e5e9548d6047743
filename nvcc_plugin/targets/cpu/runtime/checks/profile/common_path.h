// The steps that a warp's lanes have in common, kept once, with each lane's addresses.
//
// The lane that is ahead extends the path. For the others a step is then one comparison.
#pragma once

#include <algorithm>
#include <vector>

#include "engine/block.h"
#include "requests.h"
#include "transitions.h"

namespace nvcc_plugin::checks {

class CommonPath {
 public:
  struct Stop {
    Transition step;
    Request* request = nullptr;  // Of an access. Only its addresses are filled in.
  };

  // Where a lane is to go next. Those of a block lie together, so that a rank leads straight to
  // one.
  class Cursor {
   public:
    // Each moves the lane on, if this is where its path goes next.
    bool follow_block(uintptr_t code) {
      if (is_rare(next_->step.code != code)) return false;
      ++next_;
      return true;
    }

    bool follow_access(unsigned lane, uintptr_t code, const char* address) {
      if (is_rare(next_->step.code != code) || is_rare(!next_->step.array.contains(address)))
        return false;
      next_++->request->addresses[lane] = reinterpret_cast<uintptr_t>(address);
      return true;
    }

   private:
    friend CommonPath;
    const Stop* next_;
  };

  explicit CommonPath(Cursor* lanes) : lanes_(lanes) {
    stops_.reserve(kLongest + 2);  // Nothing may move, since lanes and stops hold pointers.
    requests_.reserve(kLongest);
    restart(Flow::kStart, 0);
  }

  // Forgets every step, and puts `lanes` at the start. They must have come from `origin`.
  void restart(Flow::Node origin, unsigned lanes) {
    stops_.assign(2, Stop{});
    stops_[0].step.to = origin;
    requests_.clear();
    Cursor off_path;
    off_path.next_ = &stops_[0];
    std::fill_n(lanes_, engine::kLanes, off_path);
    for (; lanes; lanes &= lanes - 1) join(engine::first_lane(lanes));
    std::fill_n(left_after_, engine::kLanes, 0);
  }

  Flow::Node origin() const { return stops_[0].step.to; }
  size_t length() const { return stops_.size() - 2; }

  bool has(unsigned lane) const { return lanes_[lane].next_ != &stops_[0]; }
  bool has_all_at_end() const {
    const auto is_at_end = [this](Cursor lane) { return lane.next_ == &stops_.back(); };
    return std::all_of(lanes_, lanes_ + engine::kLanes, is_at_end);
  }
  size_t steps_taken(unsigned lane) const {
    return has(lane) ? lanes_[lane].next_ - &stops_[1] : left_after_[lane];
  }

  void join(unsigned lane) { lanes_[lane].next_ = &stops_[1]; }
  void leave(unsigned lane, size_t steps_kept) {
    lanes_[lane].next_ = &stops_[0];
    left_after_[lane] = steps_kept;
  }

  // Of a lane on the path.
  Flow::Node latest(unsigned lane) const { return lanes_[lane].next_[-1].step.to; }

  // Moves the lane on by a step that has been looked up. At the path's end, the step extends it.
  bool take(unsigned lane, const Transition& step, uintptr_t address) {
    if (lanes_[lane].next_ == &stops_.back()) {
      if (length() == kLongest) return false;
      stops_.back() = {step, step.move.size ? &requests_.emplace_back() : nullptr};
      stops_.emplace_back();
    }
    if (lanes_[lane].next_->step.to != step.to) return false;
    if (Request* const request = lanes_[lane].next_++->request) request->addresses[lane] = address;
    return true;
  }

  const Stop& operator[](size_t index) const { return stops_[index + 1]; }

 private:
  // A loop with no access in it would fill the memory.
  static constexpr size_t kLongest = 1 << 13;

  // No code matches the first stop or the last. A lane that has left waits at the first.
  std::vector<Stop> stops_;
  std::vector<Request> requests_;
  Cursor* const lanes_;
  unsigned left_after_[engine::kLanes];
};

}  // namespace nvcc_plugin::checks
