// Decides which blocks are checked. One that starts checked is checked to its end.
//
// Under --sanitize all are. With no flag all are until the allowance is spent. After that each
// kernel, and each new shape of launch, gets a share: its first block, its last, and blocks along
// the edges of its grid, which is where a missing bounds test shows.
//
// It counts work and not time, so that a run checks the same blocks each time.
#pragma once

#include "containers/map.h"
#include "engine/grid.h"

namespace nvcc_plugin::checks {

// Whether this is --sanitize. An error then does not stop the kernel, and memory is poisoned.
extern bool is_sanitizing;

// Whether all of the program's device code is instrumented, rather than a twin of it.
bool is_built_for_sanitize();

// Sets is_sanitizing. False if the checks are turned off.
bool choose_mode();

// What things cost in steps. A step is a basic block or a comparison, and takes about 2 ns.
namespace cost {
constexpr long long kLocalAccess = 2;
constexpr long long kWait = 4;  // For each thread, at a barrier or a shuffle.
constexpr long long kSlowAccess = 50;
constexpr long long kScatteredRead = 80;    // It misses the cache in each plane of the shadow.
constexpr long long kScatteredWrite = 240;  // Its bytes must also be sorted into the footprint.
constexpr long long kBlock = 200;
constexpr long long kLaunch = 2'000;
}  // namespace cost

struct Work {
  long long accesses = 0;
  long long steps = 0;  // All else.

  Work operator-(Work other) const { return {accesses - other.accesses, steps - other.steps}; }
  long long in_accesses() const { return accesses + steps / 4; }
};

// All that checked blocks have done. Only the holder of the checked turn adds to it.
inline Work work_done;

// Only the holder of the checked turn may use it, but for covers_everything().
class Budget {
 public:
  enum class Admission { refused, in_sequence, as_sample };

  // For a process that serves many calls. One with a new shape is checked as a program is, and a
  // repeat gets a small allowance.
  void begin_call();

  // Whether any block of the grid may be checked. If so, end_grid() must follow.
  bool begin_grid(const engine::Grid& grid, bool can_be_checked);
  void end_grid(const engine::Grid& grid);

  // Call as a block would begin. Unchecked blocks may have run before a sample.
  Admission admit(const engine::Grid& grid, unsigned long long block);
  unsigned sample_stride(const engine::Grid& grid) { return grids_[&grid].stride; }

  // Whether the allowance lasts.
  bool covers_everything() const { return __atomic_load_n(&covers_everything_, __ATOMIC_RELAXED); }

  // A warp's lanes make each access together at first, so that a race in a small program gives a
  // GPU's result. That costs several times what the checks do.
  bool affords_lockstep() const;

  // Tells the front end how many blocks went unchecked, if any did, and starts counting again.
  void write_coverage();

 private:
  struct Share {
    Work work_before;
    unsigned long long admitted = 0;
    bool has_edges = false;
    bool is_sampling = false;
    bool has_gap = false;
    unsigned stride = 0;
  };

  void update();
  void foresee(const engine::Grid& grid, const Share& share);
  long long spent_on_shares() const { return work_done.in_accesses() - work_before_shares_; }
  void begin_sampling(const engine::Grid& grid, Share& share);
  void count_blocks(unsigned long long all, unsigned long long unchecked);
  void write_counts() const;

  Work start_;  // Of the program or the call.
  bool is_repeat_ = false;
  bool may_be_small_ = true;
  bool covers_everything_ = true;
  long long work_before_shares_ = 0;
  Set<const engine::Kernel*> kernels_;
  Set<uint64_t> shapes_;
  Map<const engine::Grid*, Share> grids_;
  unsigned long long blocks_ = 0;
  unsigned long long unchecked_blocks_ = 0;
};

inline Budget& budget() { return engine::singleton<Budget>(); }

// Counts the times that a kernel has done what the checks could not see. Whatever rests on having
// seen every write holds only while this stays the same.
unsigned blind_spots();
void note_blind_spot();

}  // namespace nvcc_plugin::checks
