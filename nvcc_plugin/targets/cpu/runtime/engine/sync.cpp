// The waits that kernels call, over the block's scheduler.
#include <nvcc_plugin/engine/atomic.h>

#include "block.h"
#include "grid.h"
#include "observer.h"

namespace nvcc_plugin::engine {

Handover reschedule() { return current_block->reschedule(); }

void cast_vote(bool vote) { current_block->agreeing += vote; }

Votes last_votes() { return current_block->votes; }

void tile_barrier(unsigned first, unsigned count) {
  Warp& warp = current_block->suspend();
  warp.tile_first = first;
  warp.tile_count = count;
  warp.at_tile_barrier |= 1U << running_fiber->lane;
  hand_over();
}

unsigned active_mask(unsigned site) { return current_block->converge(site); }

bool is_cooperative_launch() { return current_block->grid().configuration.cooperative; }

void grid_barrier() {
  if (!is_cooperative_launch()) {
    raise_fault(Status::launch_failure,
                "It synchronises the whole grid, so it must be started with "
                "cudaLaunchCooperativeKernel rather than <<<...>>>.");
  }
  barrier();
  // No other thread of the block runs while the first to wake waits for the other blocks.
  if (std::exchange(current_block->votes.arrived, 0)) current_block->grid().wait_for_all_blocks();
}

void poll() {
  if (on_device()) current_block->poll();
}

void fence() {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (block_observer) block_observer->fenced();
  poll();
}

void share_with_host() {
  if (on_device()) current_block->grid().command.signals_host = true;
}

void system_fence() {
  share_with_host();
  fence();
}

}  // namespace nvcc_plugin::engine
