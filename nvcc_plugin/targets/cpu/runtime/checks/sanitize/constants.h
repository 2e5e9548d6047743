// Finds __constant__ variables that a kernel reads though nothing has given them a value.
#pragma once

#include "check.h"

namespace nvcc_plugin::checks::constants {

struct ConstantCheck : Check {
  static void call_began();
  static void allocated(const engine::Allocation& allocation);
  static void filled(const void* start, size_t size);
  static void copied(const void* destination, const void* source, size_t size);
  static void launch_ended(const CheckedLaunch& launch);
};

}  // namespace nvcc_plugin::checks::constants
