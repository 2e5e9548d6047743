#include "shadow.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "budget.h"

namespace nvcc_plugin::checks {
namespace {

constexpr size_t kSmallestMapped = 64 << 10;
constexpr size_t kSmallestInHugePages = 8 << 20;
constexpr size_t kLargestInHugePages = 768 << 20;

// Planes a power of two apart would compete for the same cache sets.
constexpr size_t kCellsBetweenPlanes = 72;

// Where the address space is limited, the program's own needs come first.
bool is_affordable(size_t size) {
  rlimit limit;
  return is_sanitizing || getrlimit(RLIMIT_AS, &limit) != 0 || size < limit.rlim_cur / 16;
}

}  // namespace

void* zeroed(size_t size) {
  void* start = size < kSmallestMapped ? calloc(size, 1)
                : is_affordable(size)  ? engine::map_pages(size)
                                       : nullptr;
#ifdef MADV_HUGEPAGE
  // A sample touches little of each page, and so may the whole budget in a very large array.
  const bool is_dense =
      is_sanitizing || (size <= kLargestInHugePages && budget().covers_everything());
  if (start && size >= kSmallestInHugePages && is_dense) madvise(start, size, MADV_HUGEPAGE);
#endif
  if (start || !is_sanitizing) return start;
  fputs("The checks have run out of memory. Try the program on less data.\n", stderr);
  abort();
}

void discard(void* start, size_t size) {
  if (size < kSmallestMapped) return free(start);
  if (start) munmap(start, size);
}

bool Shadow::refine(size_t bytes, size_t offset, size_t size) {
  const unsigned shift = (offset | size) % 4 ? 0 : 2;
  const size_t count = (bytes >> shift) + kCellsBetweenPlanes;
  void* const cells = zeroed(kPlanes * count * sizeof(ShadowStamp));
  if (!cells) return false;
  const Shadow coarse = *this;
  shift_ = shift;
  count_ = count;
  cells_ = static_cast<ShadowStamp*>(cells);
  if (!coarse.cells_) {
    used_pieces_ = static_cast<bool*>(calloc(bytes / kPieceBytes + 1, 1));
    return true;
  }
  for (size_t start = 0; start < bytes; start += kPieceBytes) {
    for (size_t plane = 0; used_pieces_[start / kPieceBytes] && plane < kPlanes; ++plane) {
      for (size_t cell = start; cell < start + kPieceBytes && cell < bytes; ++cell) {
        const ShadowStamp known = coarse.cells_[plane * coarse.count_ + (cell >> coarse.shift_)];
        if (known.time()) cells_[plane * count_ + cell] = known;
      }
    }
  }
  discard(coarse.cells_, kPlanes * coarse.count_ * sizeof(ShadowStamp));
  return true;
}

size_t Shadow::touched_bytes(size_t bytes) const {
  while (cells_ && bytes > 0) {
    if (!used_pieces_[(bytes - 1) / kPieceBytes]) {
      bytes = (bytes - 1) / kPieceBytes * kPieceBytes;
    } else if (is_touched(bytes - 1)) {
      return bytes;
    } else {
      bytes = (bytes - 1) >> shift_ << shift_;
    }
  }
  return 0;
}

void Shadow::clear() {
  discard(cells_, kPlanes * count_ * sizeof(ShadowStamp));
  free(used_pieces_);
  *this = {};
}

}  // namespace nvcc_plugin::checks
