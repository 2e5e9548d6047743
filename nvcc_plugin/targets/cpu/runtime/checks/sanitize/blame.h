// Chooses the array that an access between two arrays was meant for.
#pragma once

#include "tracked.h"

namespace nvcc_plugin::checks {

// `usual` is the one that the same line of the kernel used last, or null. Null if there is none.
Tracked* allocation_meant(const char* address, const Tracked* usual);

// Whether the address is where one of the kernel's arrays has an index a little under 2^32.
bool has_wrapped_index(const char* address);

}  // namespace nvcc_plugin::checks
