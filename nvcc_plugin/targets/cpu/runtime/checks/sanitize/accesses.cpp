#include "accesses.h"

#include <nvcc_plugin/engine/atomic.h>
#include <string.h>

#include "blame.h"
#include "changes.h"
#include "checks/access.h"
#include "checks/observed/host_arguments.h"
#include "checks/observed/image.h"
#include "checks/streams/pending.h"
#include "engine/block.h"
#include "engine/grid.h"
#include "engine/observer.h"
#include "host_code.h"
#include "per_thread.h"
#include "races.h"
#include "runs.h"
#include "spins.h"
#include "trials.h"
#include "unwritten.h"

namespace nvcc_plugin::checks {

__thread Footprint* block_footprint;

namespace {

__thread engine::Span block_arguments;

// Outside the device's address space, an access this near a variable is blamed on that variable.
constexpr size_t kNearBytes = 1024;

struct Place {
  Tracked* last_used;
  runs::Run run;

  // The last answer of site_of().
  uintptr_t code;
  Site caller;
  Site site;
};

// By the address of the code. Callbacks are at least 4 bytes apart.
constexpr unsigned kPlacesKept = 512;
struct Places {
  Place at[kPlacesKept];
};
__thread Places* places;

Place& place_of(const Access& access) { return places->at[access.code / 4 % kPlacesKept]; }

Site site_at(Place& place, uintptr_t code) {
  const Site caller = calling_site(running_rank());
  if (__builtin_expect(place.code != code || place.caller != caller, false)) {
    place.code = code, place.caller = caller, place.site = site_of(code);
  }
  return place.site;
}

// A GPU gives a block its shared memory in units of this size.
constexpr size_t kSharedUnitBytes = 256;

// Without this, the compiler takes the end of a long row of tests for cold code.
NVCC_PLUGIN_ALWAYS_INLINE bool is_rare(bool condition) {
  return __builtin_expect(condition, false);
}

// With no flag the kernel ends, as on a GPU. --sanitize goes on, to find more.
void report_fault(Finding finding, engine::Status status, const char* detail) {
  finding.is_fault = true;
  report_finding(finding);
  if (!is_thorough) engine::raise_fault(status, detail);
}

// Other constants may follow a constant variable, unless targets/cpu/twin.py has put poison there.
bool is_in_gap(const Tracked& variable, const char* address) {
  if (!variable.is_variable || !engine::Span{variable.span.end(), kNearBytes}.contains(address))
    return false;
  for (const char* byte = variable.span.end(); byte <= address; ++byte) {
    if (static_cast<unsigned char>(*byte) != kPoison) return false;
  }
  return true;
}

// The memory that the access is in or was meant for. Otherwise null, and any problem is reported.
__attribute__((noinline)) Tracked* find_memory(const Access& access, Manner manner) {
  const char* address = access.address;
  Tracked*& usual = place_of(access).last_used;
  if (engine::current_block->shared.span().contains(address)) {
    return usual = &nearest_shared(address);
  }
  Tracked* memory = nearest_allocation(address);
  if (memory && memory->span.contains(address)) return usual = memory;
  if (is_constant_data(address)) {
    if (memory && is_in_gap(*memory, address)) return memory;
    if (!is_among_arguments(address)) return nullptr;
  } else if (memory) {
    const engine::Span near = {memory->span.start - kNearBytes, memory->span.size + 2 * kNearBytes};
    if (engine::is_device_address(address)) return allocation_meant(address, usual);
    if (near.contains(address) && !host_parameter_near(address)) return memory;
  }
  const bool is_hosts = engine::is_mapped(address);
  const Event event = {order::stamp(manner, site_of(access.code)), access.is_write};
  const char* const problem = is_hosts ? "host memory" : "invalid address";
  report_finding({problem, event, {}, nullptr, address, access.size, true});
  // --sanitize goes on where it can, and an access to an invalid address traps by itself.
  if (is_hosts && (!is_thorough || host_parameter_near(address))) fail_on_host_memory(address);
  return nullptr;
}

bool is_past_shared_memory(const Tracked& memory, const char* address) {
  if (!memory.is_shared || memory.name || address < memory.span.start) return false;
  const size_t static_bytes = engine::current_block->grid().kernel.static_shared_bytes;
  return static_bytes + (address - memory.span.start) >=
         engine::round_up(static_bytes + memory.span.size, kSharedUnitBytes);
}

bool is_misaligned(const Access& access, const engine::ElementType& element) {
  const auto address = reinterpret_cast<uintptr_t>(access.address);
  if (element.is_class && access.size == element.size) return address % element.alignment;
  if (access.is_aggregate) {
#ifdef __clang__  // Every struct is an aggregate to its callbacks, and a cast is mostly to a
                  // vector.
    const bool is_vector = !element.is_class && element.size == 4 && access.size == 16;
    return is_vector && address % access.size;
#else
    return false;
#endif
  }
  // Two doubles look the same as a float4, but would not be cut from an array of floats.
  const bool may_be_two_words = access.size == 16 && (element.is_class || element.size != 4);
  return address % (may_be_two_words ? 8 : access.size);
}

void note_in_footprint(const Tracked& memory, const Access& access, Manner manner) {
  if (memory.is_shared || memory.is_heap) return;
  const bool is_atomic = manner >= Manner::accumulate;
  if (access.is_write && (access.is_volatile ? memory.is_host_visible
                                             : manner == Manner::swap && memory.is_page_locked)) {
    engine::current_block->grid().command.signals_host = true;
  }
  block_footprint->has_handshake |= access.is_volatile || manner == Manner::swap;
  // Volatile memory is meant to change under a kernel that reads it.
  if (access.is_volatile && !access.is_write) return;
  block_footprint->add(memory, {const_cast<char*>(access.address), access.size},
                       is_atomic         ? Use::atomic
                       : access.is_write ? Use::write
                                         : Use::read);
}

__attribute__((noinline)) void stop_checking_block() {
  trials::give_up();
  std::exchange(engine::block_observer, nullptr)->block_ended();
  changes::watch(engine::current_block->grid(), *block_footprint);
  budget::close();
  note_blind_spot();
}

__attribute__((noinline)) void check_within(Tracked& memory, const Access& access,
                                            const Event& event) {
  const auto finding = [&](const char* problem) {
    return Finding{problem, event, {}, &memory, access.address, access.size};
  };
  if (memory.is_freed) return report_finding(finding("use after free"));
  if (!memory.span.contains(access.address) || access.address + access.size > memory.span.end()) {
    if (!is_past_shared_memory(memory, access.address)) {
      return report_finding(finding("out of bounds"));
    }
    return report_fault(finding("out of bounds"), engine::Status::illegal_address,
                        "It went past its dynamic shared memory. The size of an extern __shared__ "
                        "array is the third value in <<<...>>>, in bytes.");
  }
  if (is_misaligned(access, memory.element)) {
    // An aggregate's alignment is only a guess.
    if (access.is_aggregate) {
      report_finding(finding("misaligned"));
    } else {
      report_fault(finding("misaligned"), engine::Status::misaligned_address,
                   "An address must be a multiple of its type's alignment. To read or write at "
                   "any other, use memcpy.");
    }
  }
  if (!memory.shadow.prepare(memory.span.size, access.address - memory.span.start, access.size)) {
    return stop_checking_block();
  }
  const Manner manner = event.stamp.manner;
  const bool reads = !access.is_write || manner == Manner::accumulate || manner == Manner::extremum;
  if (reads && reads_unwritten(memory, access, event.stamp)) report_unwritten(finding(nullptr));
  if (trials::is_running) trials::note_access(access, memory);
  if (access.is_write && memory.knows_written()) {
    memset(memory.written + (access.address - memory.span.start), 1, access.size);
  }
  if (!access.is_write && access.size >= sizeof(void*)) host_code::check_read(access);
  note_in_footprint(memory, access, manner);
  check_races(memory, access.address, access.size, event);
}

// A quicker check_within() for a plain access to whole words with nothing wrong. Otherwise false.
bool check_usual(Place& place, Tracked& memory, const Access& access, const Stamp& now) {
  const size_t offset = access.address - memory.span.start;
  if (is_rare((offset | reinterpret_cast<uintptr_t>(access.address)) % access.size)) return false;
  if (is_rare(!memory.shadow.has_words_at(offset, access.size)) || is_rare(trials::is_running))
    return false;
  if (!access.is_write && is_rare(!is_surely_written(memory, offset, access.size, now)))
    return false;
  if (is_rare(!record_if_ordered(memory, access, now))) return false;
  if (access.is_write && memory.knows_written()) memset(memory.written + offset, 1, access.size);
  if (!memory.is_shared && !memory.is_heap) runs::add(place.run, access, memory);
  if (!access.is_write && access.size >= sizeof(void*)) host_code::check_read(Access{access});
  return true;
}

// With no flag lanes make each access together, so that a race gives a GPU's result. Under
// --sanitize it fails the run anyway. At a volatile access they have met already.
bool moves_in_step(const Access& access) {
  return !is_thorough && !access.is_volatile && !spins::has_polled() &&
         (access.is_write || !may_complete_copy(access));
}

// The memory that the access is to be checked in, or null. What is not inlined gets a copy of the
// access, which can then stay in registers.
Tracked* begin_access(Place& place, const Access& access, Manner manner) {
  if (is_rare(!budget::spend()) && !trials::is_running) return stop_checking_block(), nullptr;
  Tracked* memory = place.last_used;
  if (is_rare(!memory) || is_rare(!memory->is_in_use) ||
      is_rare(!memory->span.contains(access.address))) {
    if (!(memory = find_memory(Access{access}, manner))) return nullptr;
  }
  if (moves_in_step(access)) {
    engine::current_block->step(access.code);
    if (!engine::block_observer) return nullptr;
  }
  prepare_for_access(access, manner);
  return memory;
}

// These two are not inlined, so that what they leave in registers is not taken for a spinning
// thread's progress.
__attribute__((noinline, flatten)) void check_access(const Access& access, Manner manner) {
  Tracked* const memory = begin_access(place_of(access), access, manner);
  if (!memory) return;
  if (manner != Manner::plain) order::acquire(access.address);
  check_within(*memory, access, {order::stamp(manner, site_of(access.code)), access.is_write});
}

template <size_t Size, bool IsWrite>
__attribute__((noinline, flatten)) void check_plain(const char* address, uintptr_t code) {
  const Access access = {address, Size, IsWrite, false, false, code};
  Place& place = place_of(access);
  Tracked* const memory = begin_access(place, access, Manner::plain);
  if (!memory) return;
  const Stamp now = order::stamp(Manner::plain, site_at(place, code));
  if (!check_usual(place, *memory, access, now))
    check_within(*memory, Access{access}, {now, IsWrite});
}

template <size_t Size>
void check_plain(const Access& access) {
  access.is_write ? check_plain<Size, true>(access.address, access.code)
                  : check_plain<Size, false>(access.address, access.code);
}

__attribute__((noinline)) void fail_on_spin(uintptr_t code) {
  Finding finding = {"plain spin", {order::stamp(Manner::plain, site_of(code))}};
  finding.is_fault = true;
  report_finding(finding);
  engine::raise_fault(engine::Status::launch_timeout,
                      "Deadlock: it waits in a loop for ordinary memory to change, but nvcc may "
                      "read that only once. Read it through a volatile pointer, or atomically.");
}

}  // namespace

void check_string(const char* text, uintptr_t code) {
  if (!text || is_thread_state(text) || block_arguments.contains(text)) return;
  find_memory({text, 1, false, false, true, code}, Manner::plain);
}

void begin_access_checks() {
  engine::worker_state(places);
  forget_calls();
  const engine::Grid& grid = engine::current_block->grid();
  block_arguments = grid.invocation.bytes();
  block_footprint = &pending::footprint_of(grid.command);
}

void note_element_types(const engine::Invocation& call) {
  for (unsigned index = 0; index < call.count; ++index) {
    if (!call.types[index].is_data_pointer) continue;
    const void* address = *static_cast<void**>(call.arguments[index]);
    Tracked* memory = nearest_allocation(address);
    if (memory && memory->span.contains(address)) memory->element = call.types[index].element;
  }
}

__attribute__((flatten)) void on_access(const Access& access) {
  if (block_arguments.contains(access.address)) return;
  const bool is_plain_read = !access.is_write && !access.is_volatile;
  if (!is_plain_read) spins::note_progress();
  if (is_plain_read && spins::is_spinning(access)) fail_on_spin(access.code);
  if (access.is_volatile) return check_access(access, Manner::is_volatile);
  if (access.size == 4 && !access.is_aggregate) return check_plain<4>(access);
  if (access.size == 8 && !access.is_aggregate) return check_plain<8>(access);
  check_access(access, Manner::plain);
}

}  // namespace nvcc_plugin::checks

namespace nvcc_plugin::engine {

void observe_atomic(const void* address, size_t size, AtomicKind kind) {
  using checks::Manner;
  if (!block_observer) return;
  const auto code = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  if (current_block->owns_stack(address)) {
    const checks::Stamp stamp = checks::order::stamp(Manner::accumulate, checks::site_of(code));
    return checks::report_fault({"local atomic", {stamp, true}}, Status::invalid_address_space,
                                "Atomic functions work only on global and shared memory.");
  }
  checks::spins::note_progress();
  if (checks::is_thread_state(address)) return;
  checks::check_access({static_cast<const char*>(address), size, true, false, false, code},
                       kind == AtomicKind::swap       ? Manner::swap
                       : kind == AtomicKind::extremum ? Manner::extremum
                                                      : Manner::accumulate);
}

}  // namespace nvcc_plugin::engine
