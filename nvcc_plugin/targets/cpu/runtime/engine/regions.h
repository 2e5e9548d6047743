// The device's address space: the mappings from which allocations are cut.
#pragma once

#include "containers/map.h"
#include "containers/vector.h"
#include "system.h"

namespace nvcc_plugin::engine {

// Not safe for threads: the table of allocations holds the lock.
class Regions {
 public:
  struct Region {
    Span mapping;  // With the guard pages.
    Span usable;
    bool is_closed_to_host;
    size_t used;
    size_t allocations = 0;
    char* latest = nullptr;
  };

  // Null if the system has no room.
  char* take(size_t size, size_t alignment, bool is_closed_to_host, bool is_spaced_out);
  void give_back(char* start, size_t size);

  // From now on, a freed small allocation's address is not given to the next.
  void stop_reusing() { reuses_slabs_ = false; }

  const Region* find(const void* address) const;

 private:
  Region* map_region(size_t size, bool is_closed_to_host, bool is_slab);
  Region* slab_for(size_t size, bool is_closed_to_host);
  void retire(Region& region);

  Map<const char*, Region> by_end_;
  Region* current_slabs_[2] = {};
  Vector<const char*> retired_ends_;
  bool reuses_slabs_ = true;
};

}  // namespace nvcc_plugin::engine
