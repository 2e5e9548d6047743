#include "fast_path.h"

#include <string.h>

#include <initializer_list>

#include "accesses.h"
#include "host_code.h"
#include "locals.h"
#include "marks.h"
#include "per_thread.h"
#include "spins.h"
#include "unwritten.h"

namespace nvcc_plugin::checks::fast_path {
namespace {

enum class Space : uint8_t { exempt, local, shared, global };

struct alignas(128) Place {
  uintptr_t code;  // 0 if it is not in use.
  const char* start;
  size_t size;  // A multiple of the access's.
  Space space;
  Use use;
  Site caller;
  ShadowStamp stamp;  // For thread 0, at time 0.
  ShadowStamp* writes;
  ShadowStamp* first_reads;
  ShadowStamp* last_reads;
  char* written;       // Null if all of it counts as written.
  Time no_mark_since;  // The barrier since which its writes are known to be no marks.

  // Bytes that are new to the launch, and have yet to join its footprint.
  const char* run_start;
  const char* run_end;
  int32_t gaps[2];  // The latest two sizes that those between its runs have had.

  Tracked* memory;
  Place* next_in_use;
  uintptr_t former_code;
};

static_assert(sizeof(Place) == 128);

// Callbacks are at least 8 bytes apart.
constexpr unsigned kPlacesKept = 2048;

struct Places {
  Place at[kPlacesKept];
  Place* first_in_use;

  // Those that were last forgotten, and when.
  Place* first_forgotten;
  Time forgotten_at;
  unsigned blind_spots_then;  // As their block began.
};

NVCC_PLUGIN_PER_WORKER Places* places;

Place& place_of(uintptr_t code) { return places->at[code / 8 % kPlacesKept]; }

void end_run(Place& place) {
  const engine::Span run = {const_cast<char*>(place.run_start),
                            size_t(place.run_end - place.run_start)};
  if (!run.size) return;
  place.memory->shadow.note_use(run.start - place.start, run.size);
  if (place.space == Space::global) block_footprint->add(*place.memory, run, place.use);
  place.run_start = place.run_end = nullptr;
}

// A short gap is not, nor a stride, even if the end of each row interrupts it.
bool is_scattered(Place& place, int32_t gap) {
  constexpr int32_t kNear = 4096;
  if ((gap > -kNear && gap < kNear) || gap == place.gaps[0]) return false;
  return gap != std::exchange(place.gaps[1], std::exchange(place.gaps[0], gap));
}

__attribute__((noinline)) void begin_run(const char* address, Place& place, size_t size) {
  if (place.space == Space::global && place.run_end &&
      is_scattered(place, address - place.run_end)) {
    work_done.steps += place.use == Use::read ? cost::kScatteredRead : cost::kScatteredWrite;
  }
  end_run(place);
  place.run_start = address;
  place.run_end = address + size;
  if (place.space == Space::global && place.use == Use::read)
    marks::note_read(running_rank(), address);
}

void rule_out_marks(Place& place) {
  if (marks::is_ruled_out(place.stamp.site())) place.no_mark_since = order::times.barrier;
}

Place& claim(uintptr_t code) {
  Place& place = place_of(code);
  end_run(place);
  Place* const next = place.code ? place.next_in_use : std::exchange(places->first_in_use, &place);
  place = {};
  place.code = code;
  place.next_in_use = next;
  return place;
}

// The tests of order::precedes() that need no search. Each block has shared memory of its own.
template <Space Where>
NVCC_PLUGIN_ALWAYS_INLINE bool plainly_precedes(const ShadowStamp& earlier, size_t rank) {
  const order::Times& times = order::times;
  const Time time = earlier.time();
  if (Where == Space::global && !is_rare(time >= times.separation)) return true;
  if (Where == Space::global && time < times.turn) return false;
  return !is_rare(time >= times.barrier) || earlier.thread() == rank;
}

template <Space Where, bool IsWrite>
NVCC_PLUGIN_ALWAYS_INLINE bool is_in_order(const Place& place, size_t cell, size_t rank) {
  const ShadowStamp& write = place.writes[cell];
  if (!IsWrite && Where == Space::global && !is_rare(write.time() >= order::times.separation))
    return true;
  if (!IsWrite && Where == Space::shared && is_rare(write.time() < order::times.block))
    return false;
  if (is_rare(write.manner() != Manner::plain) || is_rare(!plainly_precedes<Where>(write, rank))) {
    return false;
  }
  return !IsWrite || (plainly_precedes<Where>(place.first_reads[cell], rank) &&
                      plainly_precedes<Where>(place.last_reads[cell], rank));
}

// Not by memcmp, which may be a call.
template <size_t Size>
NVCC_PLUGIN_ALWAYS_INLINE bool is_written(const Place& place, size_t offset) {
  const char* const flags = place.written + offset;
  if constexpr (Size < 4) return flags[0] & flags[Size - 1];
  uint32_t word;
  memcpy(&word, flags + Size - 4, 4);
  if constexpr (Size > 4) return word == 0x01010101 && is_written<Size - 4>(place, offset);
  return word == 0x01010101;
}

template <size_t Size, bool IsWrite>
NVCC_PLUGIN_ALWAYS_INLINE bool holds_only_data(const char* address) {
  if (Size < sizeof(void*)) return true;
  engine::Span& last = host_code::unseen_write;
  if (!IsWrite) return !host_code::may_hold_code(address, Size);
  if (host_code::may_hold_code(last.start, last.size)) return false;
  last = {const_cast<char*>(address), Size};
  return true;
}

template <size_t Size>
constexpr size_t kCellBytes = Size < 4 ? 1 : 4;

template <Space Where, size_t Size, bool IsWrite>
NVCC_PLUGIN_ALWAYS_INLINE bool is_usual(const char* address, Place& place, size_t offset) {
  const size_t rank = running_rank(), first = offset / kCellBytes<Size>;
  if (is_rare(offset % Size) || is_rare(place.caller != calling_site(rank))) return false;
  for (size_t each = 0; each < Size / kCellBytes<Size>; ++each) {
    if (is_rare(!is_in_order<Where, IsWrite>(place, first + each, rank))) return false;
  }
  if (Where == Space::global && IsWrite && is_rare(place.no_mark_since != order::times.barrier))
    return false;
  if (Where == Space::global && !IsWrite && place.written &&
      is_rare(!is_written<Size>(place, offset)))
    return false;
  return !is_rare(!holds_only_data<Size, IsWrite>(address));
}

template <Space Where, size_t Size, bool IsWrite>
NVCC_PLUGIN_ALWAYS_INLINE void record(const char* address, Place& place, size_t offset) {
  const size_t rank = running_rank(), first = offset / kCellBytes<Size>;
  bool is_new = false;  // To the launch.
  for (size_t each = 0; each < Size / kCellBytes<Size>; ++each) {
    ShadowStamp* plane = IsWrite ? place.writes : place.first_reads;
    const ShadowStamp& last = plane[first + each];
    is_new |= last.time() < order::times.separation;
    if (!IsWrite && !plainly_precedes<Where>(last, rank)) plane = place.last_reads;
    plane[first + each] = place.stamp.by(rank, order::times.now);
  }
  if (IsWrite) spins::note_progress();
  if (Where == Space::global && IsWrite && place.written) memset(place.written + offset, 1, Size);
  // Whatever is called comes last, so that no register need be saved.
  if (__builtin_expect(is_new, Where == Space::global)) {
    if (is_rare(address != place.run_end)) return begin_run(address, place, Size);
    place.run_end += Size;
  }
  if (Where == Space::global && !IsWrite) marks::note_read(rank, address);
}

template <Space Where, size_t Size, bool IsWrite>
NVCC_PLUGIN_ALWAYS_INLINE void check_or_sort_out(const char* address, Place& place, size_t offset) {
  if (is_rare(work_done.accesses >= next_slow_access) ||
      !is_usual<Where, Size, IsWrite>(address, place, offset)) {
    return sort_out<Size, IsWrite>(address, place.code);
  }
  ++work_done.accesses;
  record<Where, Size, IsWrite>(address, place, offset);
}

NVCC_PLUGIN_ALWAYS_INLINE bool misses(const Place& place, const char* address, uintptr_t code) {
  return is_rare(place.code != code) || is_rare(size_t(address - place.start) >= place.size);
}

NVCC_PLUGIN_ALWAYS_INLINE bool needs_look(const char* local, size_t size, bool is_write) {
  return unwritten::is_following_values || (!is_write && locals::looks_unset(local, size));
}

template <Space Where, bool IsWrite>
bool check_word(const char* address, Place& place) {
  if (!is_usual<Where, 4, IsWrite>(address, place, address - place.start)) return false;
  record<Where, 4, IsWrite>(address, place, address - place.start);
  return true;
}

}  // namespace

void begin_block() {
  engine::worker_state(places);
  next_slow_access = 0;
  // With nothing in between, what the last block learnt still holds, but for shared memory.
  const bool has_seen_all = std::exchange(places->blind_spots_then, blind_spots()) == blind_spots();
  if (order::times.now != places->forgotten_at + 1 || !has_seen_all) return;
  for (Place* next = places->first_forgotten; next;) {
    Place& place = *std::exchange(next, next->next_in_use);
    if (place.memory && place.memory->is_shared) continue;
    place.code = place.former_code;
    place.next_in_use = std::exchange(places->first_in_use, &place);
  }
}

Tracked* last_array(uintptr_t code) {
  const Place& place = place_of(code);
  return place.code == code ? place.memory : nullptr;
}

void note_array(uintptr_t code, Tracked& memory) { claim(code).memory = &memory; }

void admit(const Access& access, Tracked& memory, Site site) {
  Place& known = place_of(access.code);
  if (known.code == access.code && known.memory == &memory && known.stamp.site() == site)
    return rule_out_marks(known);
  Place& place = claim(access.code);
  place.memory = &memory;
  place.stamp = {0, 0, Manner::plain, site};
  const bool fits_cells = memory.shadow.shift() == (access.size < 4 ? 0 : 2);
  const bool is_aligned = reinterpret_cast<uintptr_t>(memory.span.start) % access.size == 0;
  if (access.is_aggregate || access.is_volatile || !fits_cells || !is_aligned) return;
  if (memory.is_heap) return;  // An unchecked block may free it meanwhile.
  place.start = memory.span.start;
  place.size = memory.span.size - memory.span.size % access.size;
  place.space = memory.is_shared ? Space::shared : Space::global;
  place.caller = calling_site(running_rank());
  place.writes = &memory.shadow.write(0);
  place.first_reads = &memory.shadow.first_read(0);
  place.last_reads = &memory.shadow.last_read(0);
  place.written = memory.knows_written() ? memory.written : nullptr;
  place.use = access.is_write ? Use::write : Use::read;
}

__attribute__((noinline)) void exempt(engine::Span bytes, uintptr_t code) {
  Place& place = claim(code);
  place.start = bytes.start;
  place.size = bytes.size;
}

__attribute__((noinline)) bool check(const Access& access) {
  Place& place = place_of(access.code);
  if (misses(place, access.address, access.code) || place.space < Space::shared) return false;
  if (access.size != 4) return false;
  rule_out_marks(place);
  if (place.space == Space::shared) {
    return access.is_write ? check_word<Space::shared, true>(access.address, place)
                           : check_word<Space::shared, false>(access.address, place);
  }
  return access.is_write ? check_word<Space::global, true>(access.address, place)
                         : check_word<Space::global, false>(access.address, place);
}

bool check_atomic(const Tracked& memory, const Access& access, Manner manner) {
  const Shadow& shadow = memory.shadow;
  const size_t offset = access.address - memory.span.start;
  if (access.size != 4 || shadow.shift() != 2 || !shadow.fits(offset, 4)) return false;
  if (offset + 4 > memory.span.size || memory.is_freed || order::has_flags()) return false;
  const size_t cell = offset / 4;
  const ShadowStamp write = shadow.write(cell);
  const Time began = memory.is_shared ? order::times.barrier : order::times.separation;
  if (write.manner() != manner || write.time() < began || write.time() < order::times.separation)
    return false;
  for (const ShadowStamp plain :
       {shadow.write_before_atomics(cell), shadow.first_read(cell), shadow.last_read(cell)}) {
    if (plain.time() >= began) return false;
  }
  const unsigned rank = running_rank();
  const ShadowStamp now(order::times.now, rank, manner, site_of(access.code));
  ShadowStamp& first = shadow.first_atomic(cell);
  if (plainly_precedes<Space::global>(first, rank)) first = now;
  shadow.write(cell) = now;
  return true;
}

void forget_places() {
  places->first_forgotten = std::exchange(places->first_in_use, nullptr);
  places->forgotten_at = order::times.now;
  for (Place* place = places->first_forgotten; place; place = place->next_in_use) {
    end_run(*place);
    place->former_code = std::exchange(place->code, 0);
  }
}

}  // namespace nvcc_plugin::checks::fast_path

namespace nvcc_plugin::checks {

// Only a checked block has places in use.
template <size_t Size, bool IsWrite>
void on_plain_access(const char* address, uintptr_t code) {
  using namespace fast_path;
  if (is_rare(!places)) return sort_out<Size, IsWrite>(address, code);
  Place& place = place_of(code);
  if (misses(place, address, code)) return sort_out<Size, IsWrite>(address, code);
  const size_t offset = address - place.start;
  if (place.space == Space::global)
    return check_or_sort_out<Space::global, Size, IsWrite>(address, place, offset);
  if (!is_rare(place.space != Space::shared))
    return check_or_sort_out<Space::shared, Size, IsWrite>(address, place, offset);
  if (place.space == Space::exempt) return;
  work_done.steps += cost::kLocalAccess;
  if (is_rare(needs_look(address, Size, IsWrite))) sort_out<Size, IsWrite>(address, code);
}

void on_own_state(engine::Span bytes, const Access& access) {
  using namespace fast_path;
  exempt(bytes, access.code);
  if (!engine::current_block->owns_stack(access.address)) return;
  place_of(access.code).space = Space::local;
  if (needs_look(access.address, access.size, access.is_write)) locals::check_access(access);
}

}  // namespace nvcc_plugin::checks
