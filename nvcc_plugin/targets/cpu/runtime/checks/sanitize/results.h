// Finds results that are used though the kernel that was to make them stopped short.
//
// Correct programs often copy a partly filled array: after a compaction, with partial sums or
// around a stencil's border. So an array becomes a suspect only if its launch shows that it was
// meant to go on, which shortfall.h judges. It is reported when the host or another kernel takes
// the part that was left out, and acquitted when anything goes on to write that part.
#pragma once

#include "check.h"

namespace nvcc_plugin::checks::results {

struct ResultCheck : Check {
  static void call_began();
  static void program_ended(bool has_failed);
  static void device_ending();
  static void freeing();
  static void released(const Tracked& memory);
  static void filled(const void* start, size_t size);
  static void copied(const void* destination, const void* source, size_t size);
  static void fetched(const Tracked& memory, engine::Span bytes);
  static void awaited(const engine::Frontier&);
  static void printed(unsigned, uintptr_t);
  static void grid_began(const engine::Grid&);
  static void launch_ended(const CheckedLaunch& launch);
  static void launch_skipped(const engine::Grid& grid);
};

}  // namespace nvcc_plugin::checks::results
