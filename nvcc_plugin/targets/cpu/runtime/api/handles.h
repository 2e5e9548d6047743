// The streams and events that exist, and their settings.
#pragma once

#include "containers/map.h"
#include "engine/system.h"
#include "nvcc_plugin/api/kernels.h"

namespace nvcc_plugin::api {

enum class Kind : char { destroyed, stream, event };

struct Resource {
  Kind kind = Kind::destroyed;
  signed char priority = 0;
  unsigned flags = 0;
  bool is_recorded = false;
  cudaAccessPolicyWindow window = {};
};

// A handle is a number that is never used twice, so a stale or made-up one is always recognised.
class Handles {
 public:
  void* add(Resource resource) {
    const engine::Lock lock(mutex_);
    void* const handle = reinterpret_cast<void*>(next_++);
    resources_[handle] = resource;
    return handle;
  }

  Resource get(const void* handle) {
    const engine::Lock lock(mutex_);
    const auto found = resources_.find(handle);
    return found == resources_.end() ? Resource() : found->second;
  }

  void set(const void* handle, Resource resource) {
    const engine::Lock lock(mutex_);
    resources_[handle] = resource;
  }

  void destroy(const void* handle) {
    const engine::Lock lock(mutex_);
    resources_.erase(handle);
  }

  void destroy_all() {
    const engine::Lock lock(mutex_);
    resources_.clear();
  }

 private:
  engine::Mutex mutex_;
  Map<const void*, Resource> resources_;
  // Far from the default streams' numbers, and from any address.
  uintptr_t next_ = uintptr_t{0xc0da} << 48;
};

inline Handles& handles() { return engine::singleton<Handles>(); }

}  // namespace nvcc_plugin::api
