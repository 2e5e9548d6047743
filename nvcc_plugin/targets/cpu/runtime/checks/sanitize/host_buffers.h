// Finds copies that run past the end of a block from malloc or new.
#pragma once

#include "checks/observed/sites.h"
#include "engine/system.h"

namespace nvcc_plugin::checks {

// `bytes` are in memory that CUDA does not know. Only those that begin a block are checked. Returns
// how many lie within it.
size_t check_host_buffer(engine::Span bytes, bool is_write, Site site);

}  // namespace nvcc_plugin::checks
