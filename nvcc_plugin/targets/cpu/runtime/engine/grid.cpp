#include "grid.h"

#include <sched.h>

#include "block.h"
#include "observer.h"
#include "protection.h"
#include "termination.h"
#include "turns.h"

namespace nvcc_plugin::engine {
namespace {

constexpr unsigned kLargestChunk = 64;
constexpr unsigned kChunksPerCore = 64;

// They fill a page with 4-byte results, and the host's early use shows only in a whole page.
constexpr unsigned kThreadsAtEachEnd = 1024;

// Leaves another host thread the time to set a flag, should the kernel be waiting for that.
constexpr long long kDeadlockDelay = 2000 * kMillisecond;

__thread bool has_turn;

unsigned long long volume(dim3 size) { return 1ULL * size.x * size.y * size.z; }

}  // namespace

Grid::Grid(Kernel& launched, const LaunchConfiguration& shape, const SavedInvocation& call,
           Command& issued)
    : kernel(launched),
      configuration(shape),
      invocation(call),
      command(issued),
      block_count(volume(shape.grid)),
      resident_limit_(device().multiprocessors *
                      resident_blocks(launched, volume(shape.block), shape.dynamic_shared_bytes)) {
  // Blocks that fit on the device together may wait for each other, so each needs its own worker.
  // A kernel with a gang version never does.
  if ((block_count > resident_limit_ || kernel.gangs.run) && !shuffle_) {
    const auto share = block_count / (core_count() * kChunksPerCore);
    chunk_ = share > kLargestChunk ? kLargestChunk : share > 0 ? share : 1;
  }
}

bool Grid::run(Patience patience) {
  is_observed_ = observer;
  takes_turns_ = observer && observer->grid_began(*this);
  // One worker, so that a seed gives the same order again.
  unsigned workers = takes_turns_ || shuffle_ ? 1 : core_count();
  if (configuration.cooperative || block_count < workers) workers = block_count;
  // A kernel that waits for its child grid cannot hold a second block on its OS thread.
  bool takes_part = !current_block && patience == Patience::until_ended;
  recruited_ = workers;
  if (workers > takes_part && !ask_for_helpers(*this, workers - takes_part)) {
    takes_part = !current_block;
  }
  can_be_left_ = !takes_part && patience == Patience::until_stalled;
  if (takes_part) work();
  return (takes_part && recruited_ == 1) || wait_for_helpers(*this, patience);
}

void Grid::recruit(unsigned count) {
  recruited_ += count;
  ask_for_helpers(*this, count);
}

void Grid::work() {
  const AtWork at_work;
  KernelAccess access;
  bool needs_turn;
  {
    Lock lock(mutex_);
    ++working_;
    needs_turn = takes_turns_ && is_observed_;
  }
  if (needs_turn) take_turn();
  Block::of_this_thread().work_on(*this);
  give_up_turn();
  Lock lock(mutex_);
  --working_;
  release_barrier_if_complete();
}

BlockRange Grid::take_blocks() {
  if (is_aborted()) return {};
  const auto first = __atomic_fetch_add(&next_block_, chunk_, __ATOMIC_RELAXED);
  return {first, first + chunk_ < block_count ? first + chunk_ : block_count};
}

void Grid::abort() {
  __atomic_store_n(&is_aborted_, true, __ATOMIC_RELAXED);
  barrier_released_.wake_all();
}

// The last block may be nearly idle, hence the extra one.
unsigned Grid::blocks_at_each_end() const {
  if (block_count != configuration.grid.x) return 0;
  return (kThreadsAtEachEnd - 1) / volume(configuration.block) + 2;
}

bool Grid::is_sample(unsigned long long block, unsigned stride) const {
  if (block + 1 == block_count) return true;
  if (stride == 0) return false;
  if (const unsigned at_end = blocks_at_each_end()) {
    return (block < at_end || block + at_end >= block_count) && block % stride == 0;
  }
  const dim3 size = configuration.grid;
  const unsigned row = block / size.x, x = block % size.x, y = row % size.y, z = row / size.y;
  const auto is_outer = [](unsigned at, unsigned count) {
    return count > 1 && (at == 0 || at + 1 == count);
  };
  return (is_outer(x, size.x) || is_outer(y, size.y) || is_outer(z, size.z)) &&
         (x + y + z) % stride == 0;
}

RowRunner Grid::observed_runner(unsigned long long block) {
  const bool is_observed = __atomic_load_n(&is_observed_, __ATOMIC_ACQUIRE);
  if (!is_observed && !(takes_turns_ && is_sample(block, sample_stride_)))
    return give_up_turn(), nullptr;
  if (takes_turns_ && !has_turn) take_turn();
  if (const RowRunner runner = observer->choose_runner(*this, block)) return runner;
  if (takes_turns_ && is_observed) sample_stride_ = observer->sample_stride(*this);
  give_up_turn();
  Lock lock(mutex_);
  __atomic_store_n(&is_observed_, false, __ATOMIC_RELEASE);
  if (!shuffle_ && recruited_ < core_count() && has_blocks_left())
    recruit(core_count() - recruited_);
  return nullptr;
}

void Grid::take_turn() {
  checked_turn().lock();
  has_turn = true;
}

void Grid::resume_turn() {
  take_turn();
  if (block_observer) block_observer->block_resumed();
}

bool Grid::give_up_turn() {
  if (!has_turn) return false;
  if (block_observer) block_observer->block_paused();
  has_turn = false;
  checked_turn().unlock();
  return true;
}

void Grid::note_stall() {
  if (!__atomic_exchange_n(&is_stalled_, true, __ATOMIC_RELAXED)) announce_stall();
}

void Grid::start_more_blocks() {
  Lock lock(mutex_);
  if (!has_blocks_left() || chunk_ > 1 || recruited_ >= resident_limit_ || working_ < recruited_)
    return;
  const unsigned vacancies = resident_limit_ - recruited_;
  recruit(recruited_ < vacancies ? recruited_ : vacancies);
}

void Grid::let_other_blocks_run() { step_aside(sched_yield); }

void Grid::release_barrier_if_complete() {
  const bool all_started = __atomic_load_n(&next_block_, __ATOMIC_RELAXED) >= block_count;
  if (at_barrier_ == 0 || (!is_aborted() && (!all_started || at_barrier_ < working_))) return;
  if (takes_turns_) has_synchronized_ = true;
  at_barrier_ = 0;
  ++barriers_passed_;
  barrier_released_.wake_all();
}

void Grid::wait_for_all_blocks() {
  step_aside([this] {
    Lock lock(mutex_);
    const unsigned passed = barriers_passed_;
    ++at_barrier_;
    release_barrier_if_complete();
    while (passed == barriers_passed_ && !is_aborted()) barrier_released_.wait(mutex_);
  });
  if (is_aborted()) current_block->abandon();
  if (block_observer && std::exchange(has_synchronized_, false)) observer->grid_synchronized();
}

void Grid::count_stuck(int change) {
  Lock lock(mutex_);
  stuck_ += change;
  last_change_ = now();
}

bool Grid::is_deadlocked() {
  Lock lock(mutex_);
  const bool may_get_help = can_be_left_ && !command.holds_up_host();
  if (may_get_help || stuck_ + at_barrier_ < working_) last_change_ = now();
  return now() - last_change_ > kDeadlockDelay;
}

}  // namespace nvcc_plugin::engine
