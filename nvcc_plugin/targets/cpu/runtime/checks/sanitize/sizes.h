// Finds copies and fills whose size has no sizeof, or the wrong one.
//
// Those of one array and direction are taken together, since a program may move it in pieces. They
// are suspect if they come to one byte for each element, or to some other even part of each.
// diagnosis/copy_sizes.py then reads what the source gives as the size.
#pragma once

#include "check.h"

namespace nvcc_plugin::checks::sizes {

struct SizeCheck : Check {
  static void released(const Tracked& memory);
  static void command_began(const engine::Command& command);
  static void filled(const void* start, size_t size);
  static void copied(const void* destination, const void* source, size_t size);
  static void fetched(const Tracked& memory, engine::Span bytes);
  static void launch_ended(const CheckedLaunch& launch);
};

}  // namespace nvcc_plugin::checks::sizes
