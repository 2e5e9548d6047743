// What only observed code calls, for either purpose.
#include <nvcc_plugin/engine/sync.h>

#include "checks/access.h"
#include "engine/observer.h"
#include "sites.h"

extern "C" __attribute__((flatten)) void __sanitizer_cov_trace_pc() {
  if (!nvcc_plugin::engine::block_observer) return;
  nvcc_plugin::checks::on_basic_block(reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
}

namespace nvcc_plugin::engine {

NVCC_PLUGIN_PER_WORKER bool has_reached_kernel_end;

namespace {

void start_thread() {
  checks::state_of<checks::Calls>() = {};
  checks::on_thread_start();
}

__attribute__((noinline)) const void* end_fiber() {
  returned_lanes |= 1U << running_fiber->lane;
  hand_over();
  return nullptr;
}

}  // namespace

void hand_over_unobserved() { hand_over(); }

void start_observed_row() noexcept {
  if (!block_observer) return;
  const unsigned rank = thread_rank();
  checks::set_running_rank(rank);
  start_thread();
  if (rank == 0) checks::on_first_thread(reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
}

__attribute__((flatten)) const void* next_observed_thread() noexcept {
  if (block_observer) checks::on_thread_end();
  if (checks::is_rare(block_has_fibers)) return end_fiber();
  if (checks::is_rare(threadIdx.x + 1 == blockDim.x)) return nullptr;
  ++threadIdx.x;
  rank_origin -= sizeof(Fiber);
  if (!checks::is_rare(!block_observer)) start_thread();
  return running_fiber;
}

}  // namespace nvcc_plugin::engine
