// What a check may watch. Each check is a class that hides the hooks it wants, and is listed in
// sanitizer.cpp. Its state is its own file's, since most of that belongs to an OS thread.
//
// A check only watches: a correct program cannot tell that it is there, except by the clock.
//
// Accesses are too many to go to every check. See fast_path.h, and then accesses.cpp.
#pragma once

#include "containers/vector.h"
#include "engine/grid.h"
#include "tracked.h"

namespace nvcc_plugin::checks {

struct CheckedLaunch {
  const engine::Grid& grid;
  uint32_t first_block;
  Time began;
  bool is_whole;                         // Whether all of its blocks were checked.
  const Vector<const Tracked*>& arrays;  // Those of global memory that its checked blocks used.
};

struct Check {
  // A process that serves many calls begins the next.
  static void call_began() {}

  // A failure is an exit code other than 0, or a failed assertion on the host.
  static void program_ended(bool /*has_failed*/) {}

  // The program is ending, or is about to reset the device.
  static void device_ending() {}

  static void allocated(const engine::Allocation&) {}
  static void freeing() {}  // What is about to be released still holds its values.
  static void released(const Tracked&) {}
  static void filled(const void* /*start*/, size_t) {}
  static void copied(const void* /*destination*/, const void* /*source*/, size_t) {}
  static void fetched(const Tracked&, engine::Span /*bytes*/) {}  // By a copy to the host.
  static void returned(engine::Span /*elements*/, size_t /*element_bytes*/) {}  // By a call.
  static void library_reads(const engine::Command&, const char* /*argument*/, engine::Span,
                            size_t /*element_bytes*/) {}

  // The queue is locked during these three.
  static void command_began(const engine::Command&) {}
  static void command_ended(const engine::Command&) {}
  static void awaited(const engine::Frontier&) {}

  static void launch_skipped(const engine::Grid&) {}

  // By any block, checked or not.
  static void printed(unsigned /*arguments*/, uintptr_t /*code*/) {}

  // The rest are for checked grids and blocks, and come with the checked turn held.
  static void grid_began(const engine::Grid&) {}
  static void launch_ended(const CheckedLaunch&) {}
  static void grid_ended(bool /*was_the_only_one*/) {}
  static void block_began() {}
  static void thread_began() {}  // A thread may take nanoseconds: see rare_state_of().
  static void thread_ended() {}
  static void barrier_released() {}
  static void warp_synchronized(unsigned /*warp*/, unsigned /*lanes*/) {}
  static void fenced() {}
  static void polled() {}
  static void gave_partial_result(uintptr_t /*code*/) {}
  static void prints_string(const char*, uintptr_t /*code*/) {}

  // Every access that was announced has been made, and the block is about to free memory, to let
  // another run, or to end.
  static void settle() {}
  static void block_ended() {}
};

}  // namespace nvcc_plugin::checks
