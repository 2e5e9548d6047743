// Checks each access of a kernel: its bounds, its alignment, and that it reads what was written.
#pragma once

#include "checks/streams/footprint.h"

namespace nvcc_plugin::checks {

// Where the running block's accesses to global memory are noted.
extern __thread Footprint* block_footprint;

// Ends the kernel if this string, which it is about to print, is in the host's memory.
void check_string(const char* text, uintptr_t code);

// Call as a block begins.
void begin_access_checks();

// An allocation holds whatever the kernel's parameter that points into it says.
void note_element_types(const engine::Invocation& call);

}  // namespace nvcc_plugin::checks
