#include "row_length.h"

#include <stdlib.h>

#include <algorithm>

namespace nvcc_plugin::checks {
namespace {

// Anything shorter is more likely a stride, or a field of a struct.
constexpr size_t kShortestRow = 4;
constexpr size_t kShortestRowOfOneThread = 8;

}  // namespace

void RowLength::measure(uintptr_t code, long long element) {
  if (!code_) {
    code_ = code, first_ = element, thread_ = threadIdx, block_ = blockIdx;
    return;
  }
  if (threadIdx.z != thread_.z || blockIdx.z != block_.z) return;
  const unsigned moved[] = {threadIdx.x - thread_.x, threadIdx.y - thread_.y, blockIdx.x - block_.x,
                            blockIdx.y - block_.y};
  static constexpr unsigned kMoves[kSteps][4] = {{1, 0, 0, 0}, {0, 1, 0, 0},  {0, 0, 0, 1},
                                                 {0, 0, 0, 0}, {32, 0, 0, 0}, {0, 0, 1, 0}};
  for (int step = 0; step < kSteps; ++step) {
    if (is_known_[step] || !std::equal(moved, moved + 4, kMoves[step])) continue;
    is_known_[step] = true;
    distances_[step] = llabs(element - first_);
  }
}

size_t RowLength::of(size_t element_count, const engine::LaunchConfiguration& shape,
                     const std::vector<long long>& numbers) const {
  const auto fits = [element_count](size_t length) {
    return length >= kShortestRow && length < element_count && element_count % length == 0;
  };
  for (const size_t distance : distances_) {
    if (fits(distance) && std::count(numbers.begin(), numbers.end(), distance)) return distance;
  }
  if (shape.block.y == 1 && shape.grid.y == 1) {
    const size_t apart = distances_[kNextX];
    const bool has_row_each = distances_[kNextTurn] == 1 && apart >= kShortestRowOfOneThread;
    return has_row_each && fits(apart) ? apart : 0;
  }
  const size_t along_y = distances_[shape.block.y > 1 ? kNextY : kNextBlockY];
  for (const size_t distance : {std::max(distances_[kNextX], along_y), distances_[kNextTurn]}) {
    // A thread may have several rows, and an argument may still say how long one is.
    long long longest = 0;
    for (const long long number : numbers) {
      if (number > longest && fits(number) && distance && distance % number == 0) longest = number;
    }
    if (longest * longest >= static_cast<long long>(distance) && longest) return longest;
    if (fits(distance)) return distance;
  }
  return 0;
}

}  // namespace nvcc_plugin::checks
