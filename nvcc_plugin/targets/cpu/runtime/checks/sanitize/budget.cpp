#include "budget.h"

#include <stdlib.h>

#include "checks/observed/host_arguments.h"
#include "events.h"
#include "state.h"

namespace nvcc_plugin::checks {

bool is_sanitizing;

__attribute__((weak)) bool is_built_for_sanitize() { return false; }

namespace {

constexpr Work kAllowance = {20'000'000, 100'000'000};

// Beyond any limit on steps, so that simple code runs out of accesses first.
constexpr long long kStepsWithEachAccess = 2;

// A program with so few accesses is checked whole even if it takes much longer to compute.
constexpr Work kSmallProgram = {100'000, 1'000'000'000};

// For a module's call in a shape that has been checked before.
constexpr Work kRepeatedCall = {100'000, 3'000'000};

// These count work in accesses. A new kernel gets its first and last block even beyond them.
constexpr long long kEdgesOfOneLaunch = 1'500'000;
constexpr long long kSharesWithEdges = 5'000'000;
constexpr long long kAllShares = 10'000'000;

constexpr long long kAccessesInLockstep = 140'000;

unsigned blind_spot_count;

bool is_within(Work work, Work limit) {
  return work.accesses <= limit.accesses &&
         work.steps <= limit.steps + kStepsWithEachAccess * work.accesses;
}

// A launch that is given host memory counts as another shape.
uint64_t hash_of_shape(const engine::Grid& grid) {
  const engine::LaunchConfiguration& shape = grid.configuration;
  const uint64_t parts[] = {shape.grid.x,
                            shape.grid.y,
                            shape.grid.z,
                            shape.block.x,
                            shape.block.y,
                            shape.block.z,
                            shape.dynamic_shared_bytes,
                            has_host_parameter(grid.invocation)};
  uint64_t hash = reinterpret_cast<uintptr_t>(&grid.kernel);
  for (const uint64_t part : parts) hash = (hash ^ hash >> 29 ^ part) * 0x9e3779b97f4a7c15;
  return hash;
}

unsigned long long blocks_on_edges(const engine::Grid& grid) {
  if (const unsigned at_end = grid.blocks_at_each_end()) return 2 * at_end;
  const dim3 size = grid.configuration.grid;
  const auto inner = [](unsigned count) { return count > 1 ? count - 2ULL : 1; };
  return 1ULL * size.x * size.y * size.z - inner(size.x) * inner(size.y) * inner(size.z);
}

}  // namespace

bool choose_mode() {
  is_sanitizing = is_built_for_sanitize();
  return is_sanitizing || !getenv("NVCC_PLUGIN_NO_CHECKS");
}

void Budget::begin_call() {
  start_ = work_done;
  is_repeat_ = may_be_small_ = true;
  kernels_.clear();
  update();
}

void Budget::update() {
  const Work work = work_done - start_;
  may_be_small_ &= is_within(work, kSmallProgram);
  const bool lasts = is_sanitizing || (is_repeat_ ? is_within(work, kRepeatedCall)
                                                  : is_within(work, kAllowance) || may_be_small_);
  if (covers_everything_) work_before_shares_ = work_done.in_accesses();
  __atomic_store_n(&covers_everything_, lasts, __ATOMIC_RELAXED);
}

bool Budget::begin_grid(const engine::Grid& grid, bool can_be_checked) {
  constexpr size_t kShapesRemembered = 1 << 16;
  const bool is_new_kernel = kernels_.insert(&grid.kernel).second;
  const bool is_new_shape =
      shapes_.size() < kShapesRemembered && shapes_.insert(hash_of_shape(grid)).second;
  if (is_new_shape) is_repeat_ = false;
  update();
  const bool is_due =
      covers_everything_ || is_new_kernel || (is_new_shape && spent_on_shares() < kAllShares);
  if (!is_due || !can_be_checked) return count_blocks(grid.block_count, grid.block_count), false;
  work_done.steps += cost::kLaunch;
  Share& share = grids_[&grid] = {};
  share.work_before = work_done;
  share.has_edges = is_new_shape;
  return true;
}

void Budget::end_grid(const engine::Grid& grid) {
  const auto found = grids_.find(&grid);
  if (found == grids_.end()) return;
  const Share& share = found->second;
  // After a fault the other blocks never ran.
  const bool ran_whole = !grid.is_aborted() || share.has_gap;
  const unsigned long long blocks = ran_whole ? grid.block_count : share.admitted;
  count_blocks(blocks, blocks - share.admitted);
  grids_.erase(found);
}

// The blocks so far tell what one costs, and so whether the program will stay small.
void Budget::foresee(const engine::Grid& grid, const Share& share) {
  const Work all = work_done - start_, own = work_done - share.work_before;
  if (!may_be_small_ || share.admitted == 0 || is_within(all, kAllowance)) return;
  const double ahead = double(grid.block_count - share.admitted) / share.admitted;
  may_be_small_ = all.accesses + ahead * own.accesses <= kSmallProgram.accesses &&
                  all.steps + ahead * own.steps <= kSmallProgram.steps;
}

void Budget::begin_sampling(const engine::Grid& grid, Share& share) {
  share.is_sampling = true;
  if (!share.has_edges || spent_on_shares() > kSharesWithEdges) return;
  const long long each = (work_done - share.work_before).in_accesses() / share.admitted + 1;
  const unsigned long long affordable = kEdgesOfOneLaunch / each;
  if (affordable == 0) return;
  share.stride = (blocks_on_edges(grid) + affordable - 1) / affordable;
}

Budget::Admission Budget::admit(const engine::Grid& grid, unsigned long long block) {
  Share& share = grids_[&grid];
  foresee(grid, share);
  update();
  if (!covers_everything_ && share.admitted > 0 && !share.is_sampling) begin_sampling(grid, share);
  if (share.is_sampling && !grid.is_sample(block, share.stride)) {
    share.has_gap = true;
    return Admission::refused;
  }
  work_done.steps += cost::kBlock;
  ++share.admitted;
  return share.has_gap ? Admission::as_sample : Admission::in_sequence;
}

bool Budget::affords_lockstep() const {
  return !is_sanitizing && work_done.accesses - start_.accesses < kAccessesInLockstep;
}

// The first count is written at once, in case the program crashes.
void Budget::count_blocks(unsigned long long all, unsigned long long unchecked) {
  const bool is_first = unchecked > 0 && unchecked_blocks_ == 0;
  blocks_ += all;
  unchecked_blocks_ += unchecked;
  if (is_first) write_counts();
}

void Budget::write_counts() const {
  if (!events::has_folder()) return;  // From a shell, any record would start the explainer.
  events::Record("coverage")
      .integer("blocks", blocks_)
      .integer("unchecked", unchecked_blocks_)
      .write();
}

void Budget::write_coverage() {
  if (unchecked_blocks_ > 0) write_counts();
  blocks_ = unchecked_blocks_ = 0;
}

unsigned blind_spots() { return __atomic_load_n(&blind_spot_count, __ATOMIC_RELAXED); }
void note_blind_spot() { __atomic_add_fetch(&blind_spot_count, 1, __ATOMIC_RELAXED); }

}  // namespace nvcc_plugin::checks
