// The gangs of the block that an OS thread is running.
#pragma once

#include <nvcc_plugin/engine/gang.h>

#include "stacks.h"

namespace nvcc_plugin::engine {

class Grid;

class GangRing {
 public:
  // Whether the kernel has a gang version that can run this launch's unchecked blocks.
  static bool fits(const Grid& grid);

  // Runs the whole of the current block.
  void run(const GangVersion& version, Stacks& stacks);

  [[noreturn]] void end_running();

 private:
  static constexpr unsigned kMostGangs = 64;

  Context caller_ = {};
  GangFiber fibers_[kMostGangs];
};

}  // namespace nvcc_plugin::engine
