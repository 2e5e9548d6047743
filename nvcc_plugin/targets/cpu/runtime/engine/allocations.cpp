#include "allocations.h"

#include <nvcc_plugin/engine/variables.h>
#include <stdlib.h>
#include <string.h>

#include "containers/map.h"
#include "containers/vector.h"
#include "faults.h"
#include "observer.h"
#include "regions.h"

namespace nvcc_plugin::engine {
namespace {

constexpr size_t kAllocationAlignment = 512;
constexpr size_t kHeapAlignment = 16;
constexpr size_t kSmallestDropped = 4 << 20;
constexpr size_t kMostWithOwnPages = 1024;

using ByStart = Map<const char*, Allocation>;

// The last allocation that starts at or before `address`.
const Allocation* at_or_before(const ByStart& all, const void* address) {
  auto found = all.upper_bound(static_cast<const char*>(address));
  return found == all.begin() ? nullptr : &(--found)->second;
}

Allocation holding(const ByStart& all, const void* address) {
  const Allocation* found = at_or_before(all, address);
  return found && Span{found->start, found->size}.contains(address) ? *found : Allocation{};
}

size_t alignment_of(const Allocation& allocation) {
  if (allocation.kind == MemoryKind::heap) return kHeapAlignment;
  return allocation.has_own_pages ? system_page_bytes() : kAllocationAlignment;
}

size_t room_for(const Allocation& allocation) {
  return round_up(allocation.size, allocation.has_own_pages ? system_page_bytes() : 1);
}

struct Table {
  Mutex mutex;
  Regions regions;
  ByStart by_start;
  ByStart reservations;
  Map<const char*, void*> stand_ins;
  size_t device_bytes = 0;
  size_t heap_bytes = 0;
  size_t heap_limit = 8 << 20;

  bool has_few() const { return by_start.size() < kMostWithOwnPages; }

  // The checks watch the host's use of memory by the page, so that is best not shared.
  bool has_pages_for(MemoryKind kind) const {
    const bool is_host_visible = kind == MemoryKind::managed || kind == MemoryKind::pinned;
    return is_host_visible && has_few();
  }

  size_t* counter_for(const Allocation& allocation) {
    if (allocation.kind == MemoryKind::heap) return &heap_bytes;
    const bool counts =
        allocation.kind == MemoryKind::device || allocation.kind == MemoryKind::managed;
    return counts ? &device_bytes : nullptr;
  }
};

// The table frees its own nodes through the operator delete that asks it about the device heap.
__thread bool is_using_table;

class LockedTable {
 public:
  LockedTable() : lock_(singleton<Table>().mutex) { is_using_table = true; }
  ~LockedTable() { is_using_table = false; }
  Table* operator->() const { return &singleton<Table>(); }

 private:
  Lock<Mutex> lock_;
};

// A graph may allocate and free in turn more than the host has, and it keeps all the addresses.
void drop_contents(const Allocation& allocation) {
  if (allocation.size < kSmallestDropped) return;
  const Span pages =
      pages_around({allocation.start + kPageBytes, allocation.size - 2 * kPageBytes});
  madvise(pages.start, pages.size, MADV_DONTNEED);
}

bool release_if(void* start, bool (*is_wanted)(const Allocation&)) {
  Allocation allocation;
  {
    LockedTable table;
    const auto found = table->by_start.find(static_cast<char*>(start));
    if (found == table->by_start.end() || !is_wanted(found->second)) return false;
    allocation = found->second;
    table->by_start.erase(found);
    if (size_t* bytes = table->counter_for(allocation)) *bytes -= allocation.size;
    if (table->reservations.count(allocation.start)) {
      drop_contents(allocation);
    } else if (allocation.kind != MemoryKind::registered) {
      table->regions.give_back(allocation.start, room_for(allocation));
    }
  }
  if (observer) observer->released(allocation);
  return true;
}

bool add_existing(const Allocation& allocation) {
  {
    LockedTable table;
    const Allocation* other = at_or_before(table->by_start, allocation.start + allocation.size - 1);
    if (other && other->start + other->size > allocation.start) return false;
    table->by_start[allocation.start] = allocation;
  }
  if (observer) observer->allocated(allocation);
  return true;
}

}  // namespace

void* allocate(size_t size, MemoryKind kind, unsigned flags) {
  install_signal_handlers();
  Allocation allocation = {nullptr, size, kind, flags, nullptr};
  {
    LockedTable table;
    const bool is_heap = kind == MemoryKind::heap;
    size_t* bytes = table->counter_for(allocation);
    const size_t limit = is_heap ? table->heap_limit
                         : bytes ? device().global_memory
                                 : SIZE_MAX / 2;
    if (size > limit || (bytes && *bytes + size > limit)) return nullptr;
    allocation.has_own_pages = table->has_pages_for(kind);
    allocation.start =
        table->regions.take(room_for(allocation), alignment_of(allocation),
                            is_heap || kind == MemoryKind::device, !is_heap && table->has_few());
    if (!allocation) return nullptr;
    if (bytes) *bytes += size;
    table->by_start[allocation.start] = allocation;
  }
  if (observer) observer->allocated(allocation);
  return allocation.start;
}

bool release(void* start) {
  return release_if(start, [](const Allocation& allocation) { return !allocation.symbol; });
}

bool release_from_heap(void* start) {
  return !is_using_table &&
         release_if(start, [](const Allocation& each) { return each.kind == MemoryKind::heap; });
}

void release_everything() {
  Vector<char*> starts;
  {
    LockedTable table;
    for (const auto& entry : table->by_start) starts.push_back(entry.second.start);
  }
  for (char* start : starts) release(start);
}

void stop_reusing_addresses() { LockedTable()->regions.stop_reusing(); }

void* reserve(size_t size, unsigned flags) {
  install_signal_handlers();
  LockedTable table;
  if (size > device().global_memory - table->device_bytes) return nullptr;
  char* const start = table->regions.take(size, kAllocationAlignment, true, table->has_few());
  if (start) table->reservations[start] = {start, size, MemoryKind::device, flags};
  return start;
}

void allocate_reserved(void* start) {
  const Allocation allocation = find_reservation(start);
  if (add_existing(allocation)) LockedTable()->device_bytes += allocation.size;
}

void cancel_reservation(void* start) {
  const Allocation allocation = find_reservation(start);
  LockedTable table;
  table->reservations.erase(allocation.start);
  if (!table->by_start.count(allocation.start)) {
    table->regions.give_back(allocation.start, allocation.size);
  }
}

Allocation find_reservation(const void* address) {
  return holding(LockedTable()->reservations, address);
}

bool register_host_memory(void* start, size_t size, unsigned flags) {
  return add_existing({static_cast<char*>(start), size, MemoryKind::registered, flags, nullptr});
}

Symbol::Symbol(const volatile void* start, size_t size, const char* name, SymbolKind kind,
               const ElementType* element) {
  add_existing({static_cast<char*>(const_cast<void*>(start)), size,
                kind == SymbolKind::managed ? MemoryKind::managed : MemoryKind::symbol,
                kind == SymbolKind::constant ? kConstantSymbol : 0, name, element});
}

void* host_stand_in(const volatile void* start) {
  char* const address = static_cast<char*>(const_cast<void*>(start));
  const Allocation variable = find_allocation(address);
  if (variable.start != address || variable.kind != MemoryKind::symbol) return address;
  LockedTable table;
  void*& stand_in = table->stand_ins[address];
  if (!stand_in) stand_in = calloc(variable.size, 1);
  return stand_in;
}

Allocation variable_behind(const void* address) {
  LockedTable table;
  for (const auto& [start, stand_in] : table->stand_ins) {
    const Allocation variable = holding(table->by_start, start);
    if (Span{static_cast<char*>(stand_in), variable.size}.contains(address)) return variable;
  }
  return {};
}

Allocation find_allocation(const void* address) {
  return holding(LockedTable()->by_start, address);
}

bool is_device_address(const void* address) { return LockedTable()->regions.find(address); }

bool is_reachable_by_kernels(const void* address) {
  LockedTable table;
  if (table->regions.find(address)) return true;
  const Allocation* found = at_or_before(table->by_start, address);
  return found && Span{found->start, found->size + 1}.contains(address);
}

Allocation allocation_overshot(const void* address) {
  LockedTable table;
  const Allocation* before = at_or_before(table->by_start, address);
  const Regions::Region* region = table->regions.find(address);
  if (!before || !region || table->regions.find(before->start) != region) return {};
  const bool is_last = !region->latest || region->latest == before->start;
  return is_last || address == before->start + before->size ? *before : Allocation{};
}

bool is_closed_to_host(const void* address) {
  if (is_using_table) return false;
  LockedTable table;
  const Regions::Region* region = table->regions.find(address);
  return region && region->is_closed_to_host;
}

size_t allocated_bytes() { return LockedTable()->device_bytes; }
size_t heap_limit() { return LockedTable()->heap_limit; }
void set_heap_limit(size_t bytes) { LockedTable()->heap_limit = bytes; }

void copy_bytes(void* destination, const void* source, size_t size) {
  HostAccess to(destination, size), from(source, size);
  memmove(destination, source, size);
  if (observer) observer->copied(destination, source, size);
}

void mark_initialized(const void* start, size_t size) {
  if (observer) observer->initialized(start, size);
}

}  // namespace nvcc_plugin::engine
