// Runs the threads of one block at a time on one OS thread.
//
// Threads run back to back on the home stack until one has to wait. That one keeps the stack,
// and each later one gets a fiber. A warp then runs, lowest lane first, until all of its lanes
// wait; only then does the scheduler look at what they wait for.
#pragma once

#include <nvcc_plugin/engine/kernel.h>
#include <nvcc_plugin/engine/memory.h>
#include <nvcc_plugin/engine/sync.h>
#include <setjmp.h>

#include "containers/vector.h"
#include "gangs.h"
#include "path.h"
#include "shared_memory.h"
#include "stacks.h"
#include "stall.h"

namespace nvcc_plugin::engine {

constexpr unsigned kLanes = 32;
constexpr unsigned kMaxThreads = 1024;
constexpr unsigned kMaxWarps = kMaxThreads / kLanes;

inline unsigned first_lane(unsigned lanes) { return __builtin_ctz(lanes); }

class Grid;

// While no lane runs, each live one is in one of the masks after `alive`, or else at the barrier.
struct Warp {
  Fiber* fibers;
  Warp* next;  // In the order of their turns.
  unsigned alive;
  unsigned ready;
  unsigned at_tile_barrier;
  unsigned exchanging;
  unsigned converging;
  unsigned stepping;
  unsigned yielded;

  unsigned converged;    // The lanes that last left a site together.
  unsigned rounds;       // How often lanes have converged since the scheduler came to this warp.
  unsigned passed_over;  // How long converging lanes have waited for others at earlier sites.
  unsigned steps;        // As `rounds`, for lanes that are stepping,
  unsigned steps_passed_over;  // and as `passed_over`.
  unsigned tile_first;
  unsigned tile_count;

  uintptr_t sites[kLanes];

  unsigned at_barrier() const {
    return alive & ~(ready | at_tile_barrier | exchanging | converging | stepping | yielded);
  }
};

class Block {
 public:
  // The calling OS thread's own.
  static Block& of_this_thread();

  // Runs blocks until the grid has none left, or faults.
  void work_on(Grid& grid);

  // Leaves work_on() at once, from any fiber or from a signal handler.
  [[noreturn]] void abandon();

  // The running thread's warp, under which it files what it is about to wait for.
  Warp& suspend() {
    if (!block_has_fibers) start_fibers();
    return *warp_;
  }

  Handover reschedule();

  // Waits until no lane of the warp is behind, and returns the lanes that are here together. `site`
  // orders the places within one statement.
  unsigned converge(uintptr_t site);

  // Waits until no lane of the warp is at an earlier access to memory.
  void step(uintptr_t code);

  void poll();

  // Lets every other thread of the block run first.
  void yield();

  Grid& grid() const { return *grid_; }
  const Fiber& fiber(unsigned rank) const { return fibers_[rank]; }
  unsigned thread_count() const { return thread_count_; }
  Span stacks_around(const void* address) const {
    if (home_stack_.span().contains(address)) return home_stack_.span();
    return stacks_.span().contains(address) ? stacks_.span() : Span{};
  }
  bool owns_stack(const void* address) const { return stacks_around(address).size; }

  bool stacks_overflowed_at(const void* address) const {
    constexpr size_t kDeepestStackBytes = 16 << 20;
    const Span deepest = {home_stack_.span().end() - kDeepestStackBytes, kDeepestStackBytes};
    return owns_stack(address) || (deepest.contains(address) && !is_device_address(address));
  }

  bool is_past_stacks(const void* address) const {
    return home_stack_.is_past_top(address) || stacks_.is_past_top(address);
  }

  // Of the running thread.
  const char* stack_top() const;

  // Equal for two moments at which all threads hold the same values at the same places.
  uint64_t fingerprint() const;

  // The same for the running thread alone, which must keep all its state above `frame`.
  uint64_t fingerprint_of_thread(const void* frame) const;

  // Null in a gang, where no one thread runs.
  const unsigned* running_thread() const { return runs_gangs_ ? nullptr : &threadIdx.x; }

  GangRing gangs;
  SharedMemory shared;
  unsigned barriers_passed = 0;
  unsigned agreeing = 0;
  Votes votes = {};
  Path paths[kMaxThreads];

 private:
  [[noreturn]] void run_blocks();
  void run(unsigned long long turn);
  void run_threads(unsigned long long turn);
  void end_block();
  void start_fibers(bool has_run_earlier = true);
  void start_in_order(const Vector<unsigned>& warps);
  void number_fibers();
  Handover resume(Warp& warp);
  bool wake_within(Warp& warp);
  bool complete_whole_exchange(Warp& warp);
  bool complete_exchanges(Warp& warp);
  unsigned furthest_behind(const Warp& warp, unsigned waiting) const;
  bool release_converged(Warp& warp);
  void release_stepping(Warp& warp);
  bool release_tile_barriers();
  bool release_barrier();
  [[noreturn]] void report_deadlock();

  Warp* warp_ = nullptr;
  Warp* first_warp_ = nullptr;
  Fiber* home_ = nullptr;  // The thread that kept the home stack.
  Grid* grid_ = nullptr;
  RowRunner run_row_ = nullptr;

  unsigned thread_count_ = 0;
  unsigned warp_count_ = 0;
  unsigned poller_ = 0;
  unsigned polls_by_poller_ = 0;
  unsigned polls_ = 0;
  bool gangs_fit_ = false;
  bool runs_gangs_ = false;
  bool was_polling_ = false;
  dim3 numbered_for_ = {0, 0, 0};
  // Not the caller's, whose frames the overrun of a local array would reach.
  Stacks home_stack_{kHomeStackBytes};
  Stacks stacks_{kFiberStackBytes};
  StallWatch stall_watch_;
  sigjmp_buf exit_;
  Exchange exchanges_[kLanes];
  Warp warps_[kMaxWarps];
  Fiber stand_in_;
  Fiber fibers_[kMaxThreads + 3] = {};  // hand_over() looks ahead.
};

// Non-null while a kernel runs on this OS thread.
extern __thread Block* current_block;

// Once the block has fibers, the address of the first. Before that it is for the observer to set.
inline __thread uintptr_t rank_origin;

}  // namespace nvcc_plugin::engine
