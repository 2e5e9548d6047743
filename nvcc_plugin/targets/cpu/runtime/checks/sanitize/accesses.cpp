#include "accesses.h"

#include <nvcc_plugin/engine/atomic.h>
#include <string.h>

#include "arithmetic.h"
#include "blame.h"
#include "checks/access.h"
#include "checks/observed/host_arguments.h"
#include "checks/observed/image.h"
#include "checks/streams/pending.h"
#include "engine/block.h"
#include "engine/grid.h"
#include "engine/observer.h"
#include "fast_path.h"
#include "host_code.h"
#include "per_thread.h"
#include "races.h"
#include "spins.h"
#include "unwritten.h"

namespace nvcc_plugin::checks {

__thread Footprint* block_footprint;

namespace {

__thread engine::Span block_arguments;

struct ArraysUsed {
  Vector<Tracked*> so_far;
  Vector<const Tracked*> taken;
};

// Outside the device's address space, an access this near a variable is blamed on that variable.
constexpr size_t kNearBytes = 1024;

// An overrun that goes less far is not worth asking whether its index wrapped round.
constexpr ptrdiff_t kFarBytes = 1 << 20;

// Some accesses in a row take the slow path now and then, which is where a spinning thread shows.
constexpr long long kAccessesBetweenLooks = 4096;
constexpr long long kAccessesInLook = 16;

__thread bool is_in_lockstep;

// A GPU gives a block its shared memory in units of this size.
constexpr size_t kSharedUnitBytes = 256;

// Other constants may follow a constant variable, unless targets/cpu/twin.py has put poison there.
bool is_in_gap(const Tracked& variable, const char* address) {
  if (!variable.is_variable || !engine::Span{variable.span.end(), kNearBytes}.contains(address))
    return false;
  for (const char* byte = variable.span.end(); byte <= address; ++byte) {
    if (static_cast<unsigned char>(*byte) != kPoison) return false;
  }
  return true;
}

void blame_wrapped_index(const Access& access, Manner manner) {
  if (!has_wrapped_index(access.address)) return;
  const Event event = {order::stamp(manner, site_of(access.code)), access.is_write};
  report_finding({"index below zero", event, {}, nullptr, access.address, access.size, true});
  engine::raise_fault(engine::Status::illegal_address, "Its unsigned index went below zero.");
}

// The memory that the access is in or was meant for. Otherwise null, and any problem is reported.
__attribute__((noinline)) Tracked* find_memory(const Access& access, Manner manner) {
  const char* address = access.address;
  if (engine::current_block->shared.span().contains(address)) return &nearest_shared(address);
  Tracked* memory = nearest_allocation(address);
  if (memory && memory->span.contains(address)) return memory;
  if (is_constant_data(address)) {
    if (memory && is_in_gap(*memory, address)) return memory;
    if (!is_among_arguments(address)) {
      fast_path::exempt(engine::pages_around({const_cast<char*>(address), 1}), access.code);
      return nullptr;
    }
  } else if (memory) {
    const engine::Span near = {memory->span.start - kNearBytes, memory->span.size + 2 * kNearBytes};
    if (engine::is_device_address(address)) {
      if (address - memory->span.end() > kFarBytes) blame_wrapped_index(access, manner);
      return allocation_meant(address, fast_path::last_array(access.code));
    }
    if (near.contains(address) && !host_parameter_near(address)) return memory;
  }
  unwritten::blame_held_value();
  blame_wrapped_index(access, manner);
  const bool is_hosts = engine::is_mapped(address);
  const Event event = {order::stamp(manner, site_of(access.code)), access.is_write};
  Finding finding = {nullptr, event, {}, nullptr, address, access.size, true};
  if (!host_parameter_near(address) && arithmetic::blame_overflow(finding)) {
    engine::raise_fault(engine::Status::illegal_address, "Its index overflowed.");
  }
  finding.problem = !is_hosts                       ? "invalid address"
                    : is_through_reference(address) ? "host reference"
                    : is_host_variable(address)     ? "host variable"
                                                    : "host memory";
  report_finding(finding);
  // --sanitize goes on where it can, and an access to an invalid address traps by itself.
  if (is_hosts && (!is_sanitizing || host_parameter_near(address))) fail_on_host_memory(address);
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
  const size_t cell = (access.address - memory.span.start) >> memory.shadow.shift();
  const ShadowStamp last = memory.shadow.write(cell);
  if (is_atomic && last.is_atomic() && last.time() >= order::times.separation) return;
  block_footprint->add(memory, {const_cast<char*>(access.address), access.size},
                       is_atomic         ? Use::atomic
                       : access.is_write ? Use::write
                                         : Use::read);
}

__attribute__((noinline)) void check_within(Tracked& memory, const Access& access,
                                            const Event& event) {
  const auto finding = [&](const char* problem) {
    return Finding{problem, event, {}, &memory, access.address, access.size};
  };
  if (memory.is_freed) return void(report_finding(finding("use after free")));
  if (!memory.span.contains(access.address) || access.address + access.size > memory.span.end()) {
    if (size_t(access.address - memory.span.start) > memory.span.size + kNearBytes)
      unwritten::blame_held_value();
    if (access.address < memory.span.start && arithmetic::blame_overflow(finding(nullptr))) return;
    if (!is_past_shared_memory(memory, access.address)) {
      return void(report_finding(finding("out of bounds")));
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
  const size_t offset = access.address - memory.span.start;
  if (!memory.shadow.fits(offset, access.size)) {
    fast_path::forget_places();
    if (!memory.shadow.refine(memory.span.size, offset, access.size)) return note_blind_spot();
  }
  memory.shadow.note_use(offset, access.size);
  if (!memory.is_shared && !memory.is_heap && !std::exchange(memory.is_in_use, true)) {
    engine::singleton<ArraysUsed>().so_far.push_back(&memory);
  }
  unwritten::check_access(memory, access, finding("uninitialised"));
  if (access.size >= sizeof(void*)) {
    access.is_write ? host_code::see_last_write() : host_code::check_read(access);
  }
  note_in_footprint(memory, access, event.stamp.manner);
  check_races(memory, access.address, access.size, event);
  fast_path::admit(access, memory, event.stamp.site);
}

// At a volatile access lanes have met already.
bool moves_in_step(const Access& access) {
  if (is_in_lockstep && !budget().affords_lockstep()) is_in_lockstep = false;
  return is_in_lockstep && !access.is_volatile && !spins::has_polled() &&
         (access.is_write || !may_complete_copy(access));
}

bool check_if_usual(const Tracked& memory, const Access& access, Manner manner) {
  if (unwritten::is_following_values) return false;
  if (manner == Manner::plain) return fast_path::check(access);
  return (manner == Manner::accumulate || manner == Manner::extremum) &&
         fast_path::check_atomic(memory, access, manner);
}

void choose_next_slow_access() {
  const long long count = work_done.accesses, phase = count % kAccessesBetweenLooks;
  const bool must_see_next = is_in_lockstep || unwritten::is_following_values ||
                             has_pending_write() || phase < kAccessesInLook;
  fast_path::next_slow_access = must_see_next ? 0 : count - phase + kAccessesBetweenLooks;
}

// A GPU moves a struct in pieces no larger than its alignment.
size_t accesses_on_gpu(const Access& access, const engine::ElementType& element) {
  if (!access.is_aggregate) return 1;
  const size_t piece = element.alignment < 4 ? 4 : element.alignment > 16 ? 16 : element.alignment;
  return (access.size + piece - 1) / piece;
}

// Not inlined, so that what it leaves in registers is not taken for a spinning thread's progress.
__attribute__((noinline, flatten)) void check_access(const Access& access, Manner manner) {
  Tracked* memory = fast_path::last_array(access.code);
  if (!memory || memory->is_freed || !memory->span.contains(access.address)) {
    if (!(memory = find_memory(access, manner))) return;
    if (memory->span.contains(access.address)) fast_path::note_array(access.code, *memory);
  }
  work_done.accesses += accesses_on_gpu(access, memory->element);
  if (moves_in_step(access)) engine::current_block->step(access.code);
  prepare_for_access(access, manner);
  if (!check_if_usual(*memory, access, manner)) {
    if (!access.is_aggregate) work_done.steps += cost::kSlowAccess;
    if (manner != Manner::plain) order::acquire(access.address);
    check_within(*memory, access, {order::stamp(manner, site_of(access.code)), access.is_write});
  }
  choose_next_slow_access();
}

// A deadlock shows as stacks that stay the same, so no count of ours may be left lying there.
__attribute__((noinline)) void wipe_stack() {
  char below[1024] = {};
  __asm__ __volatile__("" : : "r"(below) : "memory");
}

void wipe_stack_if_polling() {
  if (engine::current_block->grid().has_polled()) wipe_stack();
}

__attribute__((noinline)) void fail_on_spin(uintptr_t code) {
  Finding finding = {"plain spin", {order::stamp(Manner::plain, site_of(code))}};
  finding.is_fault = true;
  report_finding(finding);
  engine::raise_fault(engine::Status::launch_timeout,
                      "Deadlock: it repeats a loop in which nothing changes.");
}

}  // namespace

const Vector<const Tracked*>& take_arrays_used() {
  ArraysUsed& arrays = engine::singleton<ArraysUsed>();
  arrays.taken.clear();
  for (Tracked* memory : arrays.so_far) {
    if (std::exchange(memory->is_in_use, false) && !memory->is_freed)
      arrays.taken.push_back(memory);
  }
  arrays.so_far.clear();
  return arrays.taken;
}

void AccessCheck::settle() { fast_path::forget_places(); }

void AccessCheck::prints_string(const char* text, uintptr_t code) {
  if (!text || is_thread_state(text) || block_arguments.contains(text)) return;
  find_memory({text, 1, false, false, true, code}, Manner::plain);
}

void AccessCheck::block_began() {
  fast_path::begin_block();
  is_in_lockstep = budget().affords_lockstep();
  const engine::Grid& grid = engine::current_block->grid();
  block_arguments = grid.invocation.bytes();
  block_footprint = &pending::footprint_of(grid.command);
}

// An allocation holds whatever the kernel's parameter that points into it says.
void AccessCheck::grid_began(const engine::Grid& grid) {
  const engine::Invocation& call = grid.invocation;
  for (unsigned index = 0; index < call.count; ++index) {
    if (!call.types[index].is_data_pointer) continue;
    const void* address = *static_cast<void**>(call.arguments[index]);
    Tracked* memory = nearest_allocation(address);
    if (memory && memory->span.contains(address)) memory->element = call.types[index].element;
  }
}

__attribute__((noinline)) void on_access(const Access& access) {
  if (block_arguments.contains(access.address))
    return fast_path::exempt(block_arguments, access.code);
  const bool is_plain_read = !access.is_write && !access.is_volatile;
  if (!is_plain_read) spins::note_progress();
  if (is_plain_read && spins::is_spinning(access)) fail_on_spin(access.code);
  check_access(access, access.is_volatile ? Manner::is_volatile : Manner::plain);
  wipe_stack_if_polling();
}

void on_host_access(const Access& access) {
  if (pending::may_be_pending(access.address) && !engine::on_device()) {
    pending::note_host_use({const_cast<char*>(access.address), access.size}, access.is_write);
  }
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
  checks::wipe_stack_if_polling();
}

}  // namespace nvcc_plugin::engine
