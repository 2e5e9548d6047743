// What the checks know about each allocation and __shared__ variable.
#pragma once

#include <nvcc_plugin/engine/memory.h>

#include "budget.h"
#include "containers/vector.h"
#include "engine/shared_memory.h"
#include "poison.h"
#include "shadow.h"

namespace nvcc_plugin::checks {

struct Tracked {
  engine::Span span;
  const char* kind = "";
  const char* name = nullptr;
  engine::ElementType element;
  bool is_shared = false;
  bool is_local = false;
  bool is_variable = false;
  bool is_heap = false;
  bool is_host_visible = false;
  bool is_page_locked = false;
  bool is_freed = false;
  bool is_in_use = false;  // By a launch that is running.
  Site allocated_at = 0;
  Site freed_at = 0;
  char* written = nullptr;  // A flag for each byte. Null where the host may write unobserved.
  unsigned blind_spots_before = 0;
  bool is_filled = false;  // Wholly, or else by more than is worth following.
  size_t pitch = 0;        // These two are 0 unless CUDA has padded its rows.
  size_t row_bytes = 0;
  bool was_judged_blank = false;  // Whether or not it was found so.
  engine::Span watchable;  // With the rest of its last page, if that is its own. Empty if the host
                           // is not watched here.
  Shadow shadow;

  size_t used_bytes() const { return span.size - (pitch - row_bytes); }

  // With no flag global memory is not poisoned, since a program may count on finding zeros.
  bool is_as_allocated(size_t byte) const {
    const unsigned char fresh = is_shared                           ? kSharedPoison
                                : is_sanitizing && !is_host_visible ? kPoison
                                                                    : 0;
    return static_cast<unsigned char>(span.start[byte]) == fresh;
  }

  bool is_global() const { return !is_shared && !is_local; }
  bool knows_written() const {
    return written && !is_filled && blind_spots_before == blind_spots();
  }
};

void track(const engine::Allocation& allocation, Site site);
const Tracked* track_release(const engine::Allocation& allocation, Site site);

// Drops the records of freed memory, which serve only to name a use after free.
void forget_freed();

// The allocation that holds `address`, or else the closest. Null if there is none at all.
Tracked* nearest_allocation(const void* address);

// The live allocation that holds `address`, or null.
Tracked* array_at(const void* address);

// Those that a launch's arguments point into, or a struct among them.
Vector<Tracked*> arrays_given(const engine::Invocation& call);

struct Neighbours {
  Tracked* before;  // The last that starts at or before the address.
  Tracked* after;
};

Neighbours allocations_around(const void* address);

// The nearest among the calling block's __shared__ variables.
Tracked& nearest_shared(const void* address);

// Call as a block begins.
void poison_shared_memory();

}  // namespace nvcc_plugin::checks
