// Finds what kernels have written and nothing has copied back.
//
// A benchmark leaves its results where they are, so diagnosis/host_reads.py looks for the variable
// that was waiting for them. It asks for more evidence if the program has not failed.
#pragma once

#include "check.h"

namespace nvcc_plugin::checks::fetches {

struct FetchCheck : Check {
  static void call_began();
  static void released(const Tracked& memory);
  static void copied(const void* destination, const void* source, size_t size);
  static void fetched(const Tracked& memory, engine::Span bytes);
  static void library_reads(const engine::Command&, const char*, engine::Span elements, size_t);
  static void launch_ended(const CheckedLaunch& launch);
  static void launch_skipped(const engine::Grid& grid);
  static void program_ended(bool has_failed);
};

}  // namespace nvcc_plugin::checks::fetches
