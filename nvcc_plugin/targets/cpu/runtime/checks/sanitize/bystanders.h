// Keeps what is known of the arrays that a launch's unchecked blocks had no way to.
//
// Without it, one large launch would hide a later kernel's reads of memory that nothing has
// written.
#pragma once

#include "check.h"

namespace nvcc_plugin::checks::bystanders {

struct BystanderCheck : Check {
  static void allocated(const engine::Allocation& allocation);
  static void released(const Tracked& memory);
  static void grid_began(const engine::Grid& grid);
  static void launch_ended(const CheckedLaunch& launch);
  static void launch_skipped(const engine::Grid& grid);
};

}  // namespace nvcc_plugin::checks::bystanders
