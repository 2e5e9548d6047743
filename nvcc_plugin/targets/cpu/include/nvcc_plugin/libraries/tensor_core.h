// What mma.h and the runtime share: who holds which element of a tile, and the warp's joint steps.
#pragma once

#include "nvcc_plugin/engine/sync.h"

namespace nvcc_plugin::wmma {

enum class Role { a, b, sums };

// A GPU's layout is unspecified, so the lanes are shuffled: no program should rely on it.
NVCC_PLUGIN_ALWAYS_INLINE constexpr unsigned seat_of(Role role, unsigned lane) {
  return (lane * (role == Role::a ? 5 : role == Role::b ? 27 : 13) + 11) % 32;
}

// Where a seat's element lies in the tile, counted row by row. The skew gives each lane one of
// every 32 neighbours both along the rows and along the columns, so the warp can coalesce either.
NVCC_PLUGIN_ALWAYS_INLINE constexpr unsigned place_of(unsigned seat, unsigned element,
                                                      unsigned rows) {
  return element * 32 + (seat ^ element * (32 / rows));
}

constexpr int kMostOwned = 16;

// One lane's part in a product. A double holds any element exactly.
struct Share {
  int m, n, k;
  bool is_done;
  double a[kMostOwned], b[kMostOwned], sums[kMostOwned];
};

// Tags the address of a Share in an exchange, which a lane that is elsewhere would not give.
constexpr unsigned long long kShareTag = 0xa5ULL << 56;

struct TileInMemory {
  const void* start;
  unsigned stride;  // In elements, as is the next.
  unsigned line;    // The length of a row or a column, whichever is stored in one piece.
  unsigned element_bytes;
};

// Each faults unless the whole warp has made the same call.
inline namespace nvcc_plugin_uses_wmma {
void check_access(const char* function, const engine::Exchange& warp, TileInMemory tile);
void multiply(const engine::Exchange& warp, Share& own);
}  // namespace nvcc_plugin_uses_wmma

}  // namespace nvcc_plugin::wmma
