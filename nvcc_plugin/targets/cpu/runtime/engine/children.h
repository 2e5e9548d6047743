// Grids that kernels have launched. They run once their parent has ended or waits for them.
#pragma once

#include <nvcc_plugin/engine/kernel.h>

#include "arguments.h"
#include "containers/vector.h"

namespace nvcc_plugin::engine {

class Grid;

struct Child {
  Kernel& kernel;
  const LaunchConfiguration configuration;
  const SavedInvocation invocation;
};

// Files the child under the calling block.
void queue_child(Child* child);

// Removes the children of the calling block or, from outside a kernel, all those of `parent`.
Vector<Child*> take_children(const Grid& parent);

}  // namespace nvcc_plugin::engine
