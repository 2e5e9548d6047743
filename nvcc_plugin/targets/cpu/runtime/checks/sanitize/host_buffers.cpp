#include "host_buffers.h"

#include "engine/observer.h"
#include "findings.h"
#include "wrappers.h"

namespace nvcc_plugin::checks {
namespace {

// The sizes of live blocks, by their first address. It takes no lock, since malloc is called from
// anywhere, and so leaves out a block whose bucket is full.
class BlockSizes {
 public:
  void add(const void* start, size_t size) {
    remove(start);  // A library may have freed the last block there.
    const Key key = key_of(start);
    if (!key.tag || size == 0 || size > UINT32_MAX) return;
    for (uint64_t& entry : buckets_[key.bucket]) {
      uint64_t vacant = 0;
      if (!load(entry) && __atomic_compare_exchange_n(&entry, &vacant, key.tag << 32 | size, false,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
        return;
      }
    }
  }

  void remove(const void* start) {
    if (uint64_t* entry = find(start)) __atomic_store_n(entry, 0, __ATOMIC_RELAXED);
  }

  // 0 if it is unknown.
  size_t size_at(const void* start) {
    const uint64_t* entry = find(start);
    return entry ? load(*entry) & UINT32_MAX : 0;
  }

 private:
  static constexpr size_t kAlignment = 16;
  static constexpr size_t kBuckets = 4096;

  // The two together give the address. The tag is 0 if they cannot.
  struct Key {
    uint64_t tag;
    size_t bucket;
  };

  static Key key_of(const void* start) {
    const auto address = reinterpret_cast<uintptr_t>(start);
    const uint64_t tag = address / kAlignment / kBuckets;
    if (address % kAlignment || tag > UINT32_MAX) return {};
    return {tag, (address / kAlignment ^ tag) % kBuckets};
  }

  static uint64_t load(const uint64_t& entry) { return __atomic_load_n(&entry, __ATOMIC_RELAXED); }

  uint64_t* find(const void* start) {
    const Key key = key_of(start);
    for (uint64_t& entry : buckets_[key.bucket]) {
      if (key.tag && load(entry) >> 32 == key.tag) return &entry;
    }
    return nullptr;
  }

  uint64_t buckets_[kBuckets][4];
};

BlockSizes block_sizes;

[[maybe_unused]] void* noted(void* start, size_t size) {
  if (engine::observer) block_sizes.add(start, size);
  return start;
}

[[maybe_unused]] void* forgotten(void* start) {
  if (engine::observer) block_sizes.remove(start);
  return start;
}

}  // namespace

size_t check_host_buffer(engine::Span bytes, bool is_write, Site site) {
  const size_t size = block_sizes.size_at(bytes.start);
  if (size == 0 || bytes.size <= size) return bytes.size;
  Tracked buffer;
  buffer.span = {bytes.start, size};
  buffer.kind = "host";
  Finding finding = {"host overrun", {{}, is_write}, {}, &buffer, bytes.start, bytes.size};
  finding.event.stamp.site = site;
  report_finding(finding);
  return size;
}

#ifdef __ELF__

NVCC_PLUGIN_WRAPPER(void*, malloc, size_t size) { return noted(__real_malloc(size), size); }

NVCC_PLUGIN_WRAPPER(void*, calloc, size_t count, size_t size) {
  return noted(__real_calloc(count, size), count * size);
}

NVCC_PLUGIN_WRAPPER(void*, realloc, void* start, size_t size) {
  return noted(__real_realloc(forgotten(start), size), size);
}

NVCC_PLUGIN_WRAPPER(void, free, void* start) { __real_free(forgotten(start)); }

// new and new[]. Their blocks come back through free(), by way of engine/heap.cpp.
NVCC_PLUGIN_WRAPPER(void*, _Znwm, size_t size) { return noted(__real__Znwm(size), size); }
NVCC_PLUGIN_WRAPPER(void*, _Znam, size_t size) { return noted(__real__Znam(size), size); }

#endif

}  // namespace nvcc_plugin::checks
