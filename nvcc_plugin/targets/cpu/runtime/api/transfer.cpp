#include "transfer.h"

#include <string.h>

#include "engine/observer.h"
#include "engine/queue.h"
#include "transfer_timer.h"

namespace nvcc_plugin::api {
namespace {

// With no flag, the checks follow only this many rows one by one: that costs more than moving them.
constexpr size_t kRowsFollowed = 128;

bool has_no_gaps(const Rows& rows, cudaExtent box) {
  return (box.height == 1 || rows.pitch == box.width) &&
         (box.depth == 1 || rows.slice_pitch == box.width * box.height);
}

Movement as_one_row_if_possible(Movement movement) {
  const cudaExtent box = movement.box;
  if (has_no_gaps(movement.to, box) && (movement.is_fill() || has_no_gaps(movement.from, box))) {
    movement.box = {box.width * box.height * box.depth, 1, 1};
  }
  return movement;
}

void fill_row(char* row, size_t size, Pattern pattern) {
  if (pattern.bytes == 1) return void(memset(row, pattern.value, size));
  for (size_t byte = 0; byte < size; ++byte) row[byte] = pattern.value >> byte % pattern.bytes * 8;
}

// Long rows are worth marking one by one, which leaves their padding unwritten.
void mark_rest_initialized(const Movement& moved) {
  constexpr size_t kShortestRowMarked = 256, kMostRowsMarked = 4096;
  const cudaExtent box = moved.box;
  if (box.width < kShortestRowMarked || box.height * box.depth > kMostRowsMarked ||
      !engine::find_allocation(moved.to.start)) {
    return engine::mark_initialized(moved.to.start, moved.to.span(box));
  }
  for (size_t row = kRowsFollowed; row < box.height * box.depth; ++row) {
    engine::mark_initialized(moved.to.row(row % box.height, row / box.height), box.width);
  }
}

// Pageable memory is announced whole, since the checks ask only whether it is large enough.
class Side {
 public:
  Side(const engine::Command& command, const Rows& rows, cudaExtent box, bool is_write)
      : command_(command),
        is_write_(is_write),
        is_announced_by_row_(box.height * box.depth > 1 && engine::find_allocation(rows.start)),
        usable_{rows.start, rows.span(box)},
        access_(usable_.start, usable_.size) {
    if (rows.start && !is_announced_by_row_) {
      usable_.size = engine::announce_use(command, usable_, is_write);
    }
  }

  void announce(engine::Span row) const {
    if (is_announced_by_row_) engine::announce_use(command_, row, is_write_);
  }

  size_t usable_bytes(engine::Span row) const {
    if (row.end() <= usable_.end()) return row.size;
    return row.start < usable_.end() ? usable_.end() - row.start : 0;
  }

 private:
  const engine::Command& command_;
  const bool is_write_;
  const bool is_announced_by_row_;
  engine::Span usable_;
  const engine::HostAccess access_;
};

}  // namespace

bool TransferCommand::run() {
  const Movement moved = as_one_row_if_possible(movement);
  const cudaExtent box = moved.box;
  const TransferTimer timer(moved.to.start, moved.from.start, box.width * box.height * box.depth,
                            engine::without_branch(position.stream));
  const Side source(*this, moved.from, box, false), destination(*this, moved.to, box, true);
  size_t rows_to_follow = engine::checking_memory() ? ~size_t{0} : kRowsFollowed;
  for (size_t z = 0; z < box.depth; ++z) {
    for (size_t y = 0; y < box.height; ++y) {
      char *const to = moved.to.row(y, z), *const from = moved.from.row(y, z);
      const size_t size = destination.usable_bytes({to, box.width});
      const bool is_followed = rows_to_follow > 0;
      if (is_followed) {
        --rows_to_follow;
        source.announce({from, box.width});
        destination.announce({to, box.width});
      }
      if (moved.is_fill()) {
        fill_row(to, size, moved.pattern);
        if (is_followed) engine::mark_initialized(to, size);
      } else if (is_followed) {
        engine::copy_bytes(to, from, size);
      } else {
        memmove(to, from, size);
      }
    }
  }
  if (rows_to_follow == 0) mark_rest_initialized(moved);
  return true;
}

}  // namespace nvcc_plugin::api
