#include "tracked.h"

#include <string.h>

#include "containers/map.h"
#include "engine/block.h"
#include "engine/observer.h"
#include "engine/worker_state.h"

namespace nvcc_plugin::checks {
namespace {

struct TrackedTable {
  engine::Mutex mutex;
  Map<const char*, Tracked*> by_start;
  Vector<Tracked*> spare;  // Records are reused but never deleted: caches hold them.
};

struct SharedTable {
  ~SharedTable() {
    for (auto& [start, memory] : by_start) memory.shadow.clear();
  }

  Map<const char*, Tracked> by_start;
  Vector<Tracked*> used;                  // By the latest checked block.
  std::pair<Time, unsigned> poisoned_at;  // Until these change, no other block has run here.
};

__thread SharedTable* shared_table;

const char* kind_name(engine::MemoryKind kind) {
  const char* const names[] = {"device", "managed", "pinned", "registered", "symbol", "heap"};
  return names[static_cast<int>(kind)];
}

// A stack's pages must stay open.
engine::Span watchable_bytes(const engine::Allocation& allocation) {
  const engine::Span bytes = {allocation.start, allocation.size};
  const size_t page = engine::system_page_bytes();
  // Such a variable has its pages to itself: see targets/cpu/twin.py.
  const bool is_spaced_apart = page == 4096 && reinterpret_cast<uintptr_t>(bytes.start) % page == 0;
  if (allocation.has_own_pages || (allocation.symbol && is_spaced_apart)) {
    return engine::pages_around(bytes);
  }
  constexpr size_t kStackBytes = 8 << 20;
  const engine::Span stack = {static_cast<char*>(__builtin_frame_address(0)), kStackBytes};
  const bool is_on_stack =
      allocation.kind == engine::MemoryKind::registered && stack.contains(bytes.start);
  return is_on_stack ? engine::Span{} : bytes;
}

}  // namespace

void track(const engine::Allocation& allocation, Site site) {
  using engine::MemoryKind;
  Tracked memory;
  memory.span = {allocation.start, allocation.size};
  memory.kind = kind_name(allocation.kind);
  memory.name = allocation.symbol;
  if (allocation.element) memory.element = *allocation.element;
  memory.is_variable = allocation.symbol;
  memory.allocated_at = site;
  memory.is_heap = allocation.kind == MemoryKind::heap;
  memory.is_page_locked =
      allocation.kind == MemoryKind::pinned || allocation.kind == MemoryKind::registered;
  memory.is_host_visible = memory.is_page_locked || allocation.kind == MemoryKind::managed;
  if (memory.is_host_visible) memory.watchable = watchable_bytes(allocation);
  if (allocation.kind == MemoryKind::device || (memory.is_heap && engine::block_observer)) {
    memory.written = static_cast<char*>(zeroed(allocation.size));
    memory.blind_spots_before = blind_spots();
  }
  if (memory.written && is_sanitizing) {
    engine::HostAccess access(allocation.start, allocation.size);
    memset(allocation.start, kPoison, allocation.size);
  }
  TrackedTable& table = engine::singleton<TrackedTable>();
  engine::Lock lock(table.mutex);
  auto overlaid = table.by_start.lower_bound(memory.span.start);
  while (overlaid != table.by_start.end() && overlaid->first < memory.span.end()) {
    if (overlaid->second->is_freed) table.spare.push_back(overlaid->second);
    overlaid = table.by_start.erase(overlaid);
  }
  if (table.spare.empty()) table.spare.push_back(new Tracked);
  *(table.by_start[allocation.start] = table.spare.back()) = memory;
  table.spare.pop_back();
}

const Tracked* track_release(const engine::Allocation& allocation, Site site) {
  TrackedTable& table = engine::singleton<TrackedTable>();
  engine::Lock lock(table.mutex);
  const auto found = table.by_start.find(allocation.start);
  if (found == table.by_start.end()) return nullptr;
  Tracked& memory = *found->second;
  memory.is_freed = true;
  memory.freed_at = site;
  memory.shadow.clear();
  discard(std::exchange(memory.written, nullptr), memory.span.size);
  // The host goes on using such memory, and may register it again in other pieces.
  if (allocation.kind == engine::MemoryKind::registered) {
    table.by_start.erase(found);
    table.spare.insert(table.spare.begin(), &memory);
  }
  return &memory;
}

void forget_freed() {
  TrackedTable& table = engine::singleton<TrackedTable>();
  engine::Lock lock(table.mutex);
  constexpr size_t kWorthTidying = 256;  // Until then, a pointer kept from a call can be named.
  if (table.by_start.size() < kWorthTidying) return;
  for (auto each = table.by_start.begin(); each != table.by_start.end();) {
    if (each->second->is_freed) table.spare.push_back(each->second);
    each = each->second->is_freed ? table.by_start.erase(each) : ++each;
  }
}

Neighbours allocations_around(const void* address) {
  TrackedTable& table = engine::singleton<TrackedTable>();
  engine::Lock lock(table.mutex);
  auto next = table.by_start.upper_bound(static_cast<const char*>(address));
  Tracked* after = next == table.by_start.end() ? nullptr : next->second;
  return {next == table.by_start.begin() ? nullptr : (--next)->second, after};
}

Tracked* array_at(const void* address) {
  Tracked* const memory = allocations_around(address).before;
  return memory && !memory->is_freed && memory->span.contains(address) ? memory : nullptr;
}

Vector<Tracked*> arrays_given(const engine::Invocation& call) {
  Vector<Tracked*> arrays;
  for (unsigned index = 0; index < call.count; ++index) {
    const auto* const words = static_cast<void* const*>(call.arguments[index]);
    for (size_t each = 0; each < call.types[index].size / sizeof *words; ++each) {
      if (Tracked* const memory = array_at(words[each])) arrays.push_back(memory);
    }
  }
  return arrays;
}

Tracked* nearest_allocation(const void* address) {
  const char* byte = static_cast<const char*>(address);
  const auto [before, after] = allocations_around(address);
  if (!before || !after) return before ? before : after;
  return byte - before->span.end() < after->span.start - byte ? before : after;
}

Tracked& nearest_shared(const void* address) {
  for (Tracked* memory : engine::worker_state(shared_table).used) {
    if (memory->span.contains(address)) return *memory;
  }
  const engine::SharedVariable& variable = engine::current_block->shared.nearest(address);
  Tracked& memory = shared_table->by_start[variable.span.start];
  if (memory.span.size != variable.span.size) memory.shadow.clear();
  memory.span = variable.span;
  memory.kind = "shared";
  memory.name = variable.name;
  memory.element = variable.element;
  memory.is_shared = true;
  if (memory.span.contains(address)) shared_table->used.push_back(&memory);
  return memory;
}

void poison_shared_memory() {
  SharedTable& table = engine::worker_state(shared_table);
  const std::pair moment(order::times.separation, blind_spots());
  if (std::exchange(table.poisoned_at, moment) == moment) {
    for (Tracked* memory : table.used) memset(memory->span.start, kSharedPoison, memory->span.size);
  } else {
    for (const engine::SharedVariable& each : engine::current_block->shared.variables()) {
      memset(each.span.start, kSharedPoison, each.span.size);
    }
  }
  table.used.clear();
}

}  // namespace nvcc_plugin::checks
