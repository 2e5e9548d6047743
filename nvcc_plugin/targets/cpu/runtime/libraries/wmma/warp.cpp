// The steps of the tensor core API that a warp takes together.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include "nvcc_plugin/engine/device.h"
#include "nvcc_plugin/libraries/tensor_core.h"

namespace nvcc_plugin::wmma {
namespace {

constexpr int kLanes = 32;
constexpr unsigned kTileAlignment = 32, kStrideAlignment = 16;
constexpr int kLargestTile = kLanes * kMostOwned;

[[noreturn, gnu::format(printf, 2, 3)]] void fail(engine::Status status, const char* format, ...) {
  char detail[400];
  va_list values;
  va_start(values, format);
  vsnprintf(detail, sizeof detail, format, values);
  va_end(values);
  engine::raise_fault(status, detail);
}

void require_whole_warp(const char* function, const engine::Exchange& warp) {
  if (warp.lanes == ~0U) return;
  fail(engine::Status::illegal_instruction,
       "All 32 threads of a warp must call wmma::%s together, and only %d did. Make the block a "
       "multiple of 32 threads, and let whole warps take each branch.",
       function, __builtin_popcount(warp.lanes));
}

Share& share_of(const engine::Exchange& warp, int lane, const Share& own) {
  const unsigned long long address = warp.values[lane] ^ kShareTag;
  Share* const share = address >> 56 ? nullptr : reinterpret_cast<Share*>(address);
  if (share && share->m == own.m && share->n == own.n && share->k == own.k) return *share;
  fail(engine::Status::illegal_instruction,
       "All 32 threads of a warp must call the same wmma::mma_sync, and lane %d did not.", lane);
}

// Calls `visit(an element of a lane's, its place in the tile)`.
template <class Visit>
void for_each_slot(Share* const* shares, double (Share::*values)[kMostOwned], Role role,
                   unsigned rows, unsigned columns, Visit visit) {
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    for (unsigned each = 0; each < rows * columns / kLanes; ++each) {
      visit((shares[lane]->*values)[each], place_of(seat_of(role, lane), each, rows));
    }
  }
}

}  // namespace

inline namespace nvcc_plugin_uses_wmma {

void check_access(const char* function, const engine::Exchange& warp, TileInMemory tile) {
  require_whole_warp(function, warp);
  if (warp.values[engine::lane()] != warp.values[0]) {
    fail(engine::Status::illegal_instruction,
         "All 32 threads of a warp must give wmma::%s the same pointer and stride, and lane %u "
         "differs from lane 0. Choose the tile by the warp's index, not the thread's.",
         function, engine::lane());
  }
  // Tiles with shorter lines could not lie side by side otherwise.
  const unsigned line_bytes = tile.line * tile.element_bytes;
  const unsigned alignment = line_bytes < kTileAlignment ? line_bytes : kTileAlignment;
  if (const unsigned excess = reinterpret_cast<uintptr_t>(tile.start) % alignment) {
    fail(engine::Status::misaligned_address,
         "wmma::%s needs a pointer that is aligned to %u bytes, and this one is %u past that.",
         function, alignment, excess);
  }
  if (tile.stride * tile.element_bytes % kStrideAlignment) {
    fail(engine::Status::misaligned_address,
         "wmma::%s needs a stride that is a multiple of %u elements, and this one is %u. Pad the "
         "matrix.",
         function, kStrideAlignment / tile.element_bytes, tile.stride);
  }
}

// The first lane to go on does the work of all, as the others wait with their shares until then.
void multiply(const engine::Exchange& warp, Share& own) {
  if (own.is_done) return;
  require_whole_warp("mma_sync", warp);
  Share* shares[kLanes];
  for (int lane = 0; lane < kLanes; ++lane)
    (shares[lane] = &share_of(warp, lane, own))->is_done = true;
  const int m = own.m, n = own.n, k = own.k;
  static __thread double a[kLargestTile], b[kLargestTile], sums[kLargestTile];
  for_each_slot(shares, &Share::a, Role::a, m, k, [](double x, unsigned at) { a[at] = x; });
  for_each_slot(shares, &Share::b, Role::b, k, n, [](double x, unsigned at) { b[at] = x; });
  constexpr int kAtOnce = 8;
  for (int row = 0; row < m; ++row) {
    for (int left = 0; left < n; left += kAtOnce) {
      double run[kAtOnce] = {};
      for (int step = 0; step < k; ++step) {
#pragma GCC unroll 8
        for (int each = 0; each < kAtOnce; ++each) {
          run[each] += a[row * k + step] * b[step * n + left + each];
        }
      }
      __builtin_memcpy(&sums[row * n + left], run, sizeof run);
    }
  }
  for_each_slot(shares, &Share::sums, Role::sums, m, n,
                [](double& x, unsigned at) { x += sums[at]; });
}

}  // namespace nvcc_plugin_uses_wmma
}  // namespace nvcc_plugin::wmma
