// Decides whether a GPU would finish one access before it starts another.
//
// Only one checked block runs at a time, so one clock, which ticks at each
// synchronisation, dates everything. Nothing here needs a lock.
#pragma once

#include <stdint.h>

#include "checks/observed/sites.h"

namespace nvcc_plugin::checks {

using Time = uint32_t;

// `after_swap` is a plain write over the result of a swap, as when a lock is opened.
enum class Manner : unsigned { plain, after_swap, is_volatile, accumulate, extremum, swap };

// One access. All zeros is an access before the program began.
struct Stamp {
  uint32_t block;  // No two blocks of a run share a number.
  Time time;
  unsigned thread : 10;
  Manner manner : 3;
  Site site : kSiteBits;

  bool is_atomic() const { return manner >= Manner::accumulate; }
};

// A stamp as the shadow memory keeps it, in one word. Its time tells its block.
class ShadowStamp {
 public:
  ShadowStamp() = default;
  ShadowStamp(Time time, unsigned thread, Manner manner, Site site)
      : who_(site << kSiteShift | unsigned(manner) << kMannerShift | thread), time_(time) {}
  ShadowStamp(const Stamp& full) : ShadowStamp(full.time, full.thread, full.manner, full.site) {}

  // The same place and manner, by another thread than 0.
  ShadowStamp by(unsigned thread, Time time) const {
    ShadowStamp stamp;
    stamp.who_ = who_ | thread, stamp.time_ = time;
    return stamp;
  }

  Time time() const { return time_; }
  unsigned thread() const { return who_ % (1 << kMannerShift); }
  Manner manner() const { return Manner(who_ >> kMannerShift & 7); }
  Site site() const { return who_ >> kSiteShift; }
  bool is_atomic() const { return manner() >= Manner::accumulate; }

 private:
  static constexpr unsigned kMannerShift = 10, kSiteShift = 13;

  uint32_t who_ = 0;
  Time time_ = 0;
};

namespace order {

// As the running block sees them.
struct Times {
  Time now = 1;
  Time separation = 1;  // All that is older comes before the running thread.
  Time block = 0;       // Its start.
  Time turn = 0;        // No other block has run since.
  Time barrier = 0;     // Its latest, or else its start.
};

inline Times times;

// Everything so far comes before everything later.
void separate();

// Whether half of all times have been used.
bool is_running_out();

void begin_block(uint32_t number);
void resume_block();
void pass_barrier();
void synchronize_warp(unsigned warp, unsigned lanes);
void synchronize_tile(unsigned first, unsigned count);
void fence();

// A thread that reads a flag or a lock comes after what its writers had done.
void acquire(const void* address);

struct Release {
  Time time;
  Time barrier;
  unsigned thread;
};

bool has_fenced();

// Whether a fence, flag or lock may order anything here.
bool has_flags();

// What the running thread has done so far. Publish it, or drop it, before the next is made.
Release prepare_release();
void release(const void* address, const Release& release);

// An access of the running thread, now.
Stamp stamp(Manner manner, Site site);

// Its block is 0 if that is forgotten.
Stamp in_full(ShadowStamp stamp);

// The same block, for a caller that is in none.
uint32_t block_of(ShadowStamp stamp);

// Call once no checked kernel is running.
void forget_blocks();

// Whether the end of a kernel, or a barrier of the running block, has come since.
bool is_in_past_phase(const Stamp& stamp);

bool precedes(const Stamp& earlier, const Stamp& now);

}  // namespace order
}  // namespace nvcc_plugin::checks
