// What kernels print. As on a GPU it is held back until the host synchronises.
#pragma once

#include "system.h"

namespace nvcc_plugin::engine {

// Whether the block on this OS thread has printed.
extern __thread bool has_block_output;

void end_block_output();

// Puts the output of the grid's blocks in their order.
void end_grid_output();

void flush_output();

}  // namespace nvcc_plugin::engine
