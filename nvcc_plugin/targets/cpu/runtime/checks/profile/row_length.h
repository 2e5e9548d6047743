// Tells from the accesses to a flat array whether it holds a matrix, and how long its rows are.
//
// It watches one instruction, and measures how far its element moves when one thing about the
// thread changes: in `a[y * n + x]`, the next thread along y is n elements further on.
#pragma once

#include <nvcc_plugin/engine/kernel.h>

#include <vector>

namespace nvcc_plugin::checks {

class RowLength {
 public:
  // Call these from the thread that makes the access.
  bool watches_block() const { return blockIdx.x - block_.x <= 1 && blockIdx.y - block_.y <= 1; }
  bool watches(uintptr_t code) const { return !code_ || (watches_block() && code == code_); }
  void measure(uintptr_t code, long long element);

  // 0 if the array seems flat. `numbers` are the launch's integer arguments.
  size_t of(size_t element_count, const engine::LaunchConfiguration& shape,
            const std::vector<long long>& numbers) const;

 private:
  enum Step { kNextX, kNextY, kNextBlockY, kNextTurn, kNextWarp, kNextBlockX, kSteps };

  uintptr_t code_ = 0;
  long long first_ = 0;
  uint3 thread_ = {};
  uint3 block_ = {};
  bool is_known_[kSteps] = {};
  size_t distances_[kSteps] = {};
};

}  // namespace nvcc_plugin::checks
