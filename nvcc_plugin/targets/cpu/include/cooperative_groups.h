// Cooperative groups: the block, the grid, tiles and coalesced threads.
#pragma once

// NVIDIA's header brings these with it, and programs count on that.
#include <assert.h>
#include <errno.h>
#include <float.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include <cstdint>
#include <cstdio>
#include <cstring>

#include "nvcc_plugin/api/thread_group.h"

namespace cooperative_groups {

class thread_block : public thread_group {
 public:
  thread_block() : thread_group(nvcc_plugin::api::Team::of_block()) {}

  static NVCC_PLUGIN_ALWAYS_INLINE void sync() { __syncthreads(); }
  static unsigned thread_rank() { return nvcc_plugin::engine::thread_rank(); }
  static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned size() { return num_threads(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }
};

class grid_group : public thread_group {
 public:
  grid_group() : thread_group({nvcc_plugin::api::Team::Scope::grid, thread_rank(), size()}) {}

  bool is_valid() const { return nvcc_plugin::engine::is_cooperative_launch(); }
  static unsigned long long block_rank() {
    return blockIdx.x + gridDim.x * (blockIdx.y + 1ULL * gridDim.y * blockIdx.z);
  }
  static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  static unsigned long long size() { return num_threads(); }
  static dim3 block_index() { return blockIdx; }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 group_dim() { return gridDim; }
  static dim3 thread_index() {
    return dim3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z);
  }
  static dim3 dim_threads() {
    return dim3(gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z);
  }
};

class coalesced_group : public nvcc_plugin::api::CollectiveGroup {
 public:
  using CollectiveGroup::CollectiveGroup;
};

template <unsigned kSize, class Parent = void>
class thread_block_tile : public thread_block_tile<kSize, void> {
 public:
  using thread_block_tile<kSize, void>::thread_block_tile;
};

template <unsigned kSize>
class thread_block_tile<kSize, void> : public nvcc_plugin::api::CollectiveGroup {
  static_assert(kSize > 0 && kSize <= 1024 && (kSize & (kSize - 1)) == 0,
                "a tile's size must be a power of two, up to 1024");

 public:
  using CollectiveGroup::CollectiveGroup;

  static constexpr unsigned num_threads() { return kSize; }
  static constexpr unsigned size() { return kSize; }
};

// Older GPUs need this scratch space for tiles of over 32 threads.
template <unsigned kLargestBlock = 1024>
struct block_tile_memory {};

inline thread_block this_thread_block() { return {}; }
inline grid_group this_grid() { return {}; }

template <unsigned kLargestBlock>
thread_block this_thread_block(block_tile_memory<kLargestBlock>&) {
  return {};
}

NVCC_PLUGIN_ALWAYS_INLINE coalesced_group coalesced_threads(unsigned site = __builtin_LINE()) {
  return coalesced_group(nvcc_plugin::api::Team::of_lanes(__activemask(site)));
}

template <unsigned kSize, class Parent>
NVCC_PLUGIN_ALWAYS_INLINE thread_block_tile<kSize, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<kSize, Parent>(parent.team().tile(kSize));
}

inline thread_group tiled_partition(const thread_group& parent, unsigned count) {
  return thread_group(parent.team().tile(count));
}
inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned count) {
  return coalesced_group(parent.team().tile(count));
}
inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

template <class Label>
coalesced_group labeled_partition(const nvcc_plugin::api::CollectiveGroup& parent, Label label) {
  using nvcc_plugin::api::Team;
  const unsigned lanes = nvcc_plugin::api::match_any(parent.team().mask, label);
  Team team = Team::of_lanes(lanes);
  const unsigned leaders = __ballot_sync(parent.team().mask, team.rank == 0);
  team.meta_rank = __popc(leaders & ((lanes & -lanes) - 1));
  team.meta_size = __popc(leaders);
  return coalesced_group(team);
}

inline coalesced_group binary_partition(const nvcc_plugin::api::CollectiveGroup& parent,
                                        bool predicate) {
  using nvcc_plugin::api::Team;
  Team team = Team::of_lanes(nvcc_plugin::api::match_any(parent.team().mask, predicate));
  team.meta_rank = predicate;
  team.meta_size = 2;
  return coalesced_group(team);
}

template <class Group>
NVCC_PLUGIN_ALWAYS_INLINE void sync(const Group& group) {
  group.sync();
}

template <class Group>
NVCC_PLUGIN_ALWAYS_INLINE void synchronize(const Group& group) {
  group.sync();
}

template <class Group>
auto thread_rank(const Group& group) {
  return group.thread_rank();
}

template <class Group>
auto group_size(const Group& group) {
  return group.size();
}

template <class Group, class Function, class... Arguments>
void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments) {
  decltype(function(static_cast<Arguments&&>(arguments)...)) result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups
