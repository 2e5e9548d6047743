// What the rest of the engine asks of the table of allocations.
#pragma once

#include <nvcc_plugin/engine/memory.h>

namespace nvcc_plugin::engine {

// Generous: a pointer may lie a little outside its array.
bool is_reachable_by_kernels(const void* address);

// The allocation that an address lies past the end of, unless it may be one that was freed.
Allocation allocation_overshot(const void* address);

bool is_closed_to_host(const void* address);

// False unless a kernel allocated it.
bool release_from_heap(void* start);

void release_everything();

// So that a pointer which outlives its memory does not lead into the next allocation.
void stop_reusing_addresses();

// A graph's allocation keeps one address, at which it is allocated and freed at every launch.
// Null if there is no room.
void* reserve(size_t size, unsigned flags);
void allocate_reserved(void* start);   // Unless it is allocated already.
void cancel_reservation(void* start);  // If it is allocated, it stays so until it is freed.
Allocation find_reservation(const void* address);

}  // namespace nvcc_plugin::engine
