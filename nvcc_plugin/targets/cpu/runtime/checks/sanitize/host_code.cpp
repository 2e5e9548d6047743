#include "host_code.h"

#include <string.h>

#include "budget.h"
#include "checks/observed/image.h"
#include "containers/map.h"
#include "engine/observer.h"
#include "findings.h"
#include "indirect_calls.h"
#include "twins.h"

#ifdef __linux__
extern "C" char __bss_start[], _end[];
#endif

namespace nvcc_plugin::checks::host_code {
namespace {

struct DeviceMade : Set<uintptr_t> {
  engine::Mutex mutex;
};

struct Suspect {
  Site source;  // Where a kernel came by it.
  bool is_virtual;
};

// The host's functions whose addresses the running kernels have been seen to get.
struct Suspects : Map<uintptr_t, Suspect> {};

bool has_called;

// Whether it is in the part of the program that its file does not hold.
bool is_zero_filled([[maybe_unused]] const char* address) {
#ifdef __linux__
  return address >= __bss_start && address < _end;
#else
  return false;
#endif
}

uintptr_t word_at(const void* address) {
  uintptr_t word;
  memcpy(&word, address, sizeof word);
  return word;
}

// A program that is loaded low has addresses which could be any count or size.
bool is_function(uintptr_t word) { return word > UINT32_MAX && address_in_file(word); }

bool is_in_device_variable(uintptr_t word) {
  const auto* const address = reinterpret_cast<const char*>(word);
  const Tracked* const variable = allocations_around(address).before;
  return variable && address <= variable->span.end();
}

// It is followed by functions, and preceded by its class's type_info.
bool is_virtual_table(uintptr_t word) {
  const auto* table = reinterpret_cast<const char*>(word);
  return word % sizeof word == 0 && is_relocated_constant(table - sizeof word) &&
         is_relocated_constant(table) && is_function(word_at(table)) &&
         is_relocated_constant(reinterpret_cast<void*>(word_at(table - sizeof word)));
}

bool is_code(uintptr_t word) {
  if (!code_and_tables.contains(reinterpret_cast<void*>(word))) return false;
  return (is_function(word) || is_virtual_table(word)) && !is_in_device_variable(word);
}

bool is_hosts(uintptr_t word) {
  DeviceMade& made = engine::singleton<DeviceMade>();
  engine::Lock lock(made.mutex);
  return blind_spots() == 0 && !made.count(word);
}

void note_unchecked_call() {
  has_called = true;
  note_blind_spot();
}

// Where calls cannot be sent to twins, a kernel that holds a function's address may leave them.
void note_call_through_pointer() {
  if (!is_built_for_sanitize() && !indirect_calls::kCanBeWatched) note_unchecked_call();
}

[[noreturn]] void fail(bool is_table) {
  engine::raise_fault(
      is_table ? engine::Status::illegal_address : engine::Status::invalid_program_counter,
      is_table ? "It called a virtual function of an object that was built on the host, whose "
                 "virtual table only the host can use. Build the object in a kernel, with new."
               : "It used a pointer to a function that host code took, which only the host can "
                 "call. Take the address in a kernel, or put it in a __device__ variable and "
                 "fetch that with cudaMemcpyFromSymbol.");
}

void report_fault_at(const char* problem, Site site) {
  Finding finding = {problem};
  finding.event.stamp.site = site;
  finding.event.stamp.thread = engine::thread_rank();
  finding.is_fault = true;
  report_finding(finding);
}

// `word` is the address of a function, or of a virtual table.
void suspect(uintptr_t word, Site source) {
  if (!indirect_calls::kCanBeWatched) return note_call_through_pointer();
  indirect_calls::watch(true);
  Suspects& suspects = engine::singleton<Suspects>();
  if (is_function(word)) return void(suspects[word] = {source, false});
  for (auto* entry = reinterpret_cast<const uintptr_t*>(word);
       is_relocated_constant(entry) && is_function(*entry); ++entry) {
    suspects[*entry] = {source, true};
  }
}

void check_code(uintptr_t word, const Access& access) {
  see_last_write();
  if (!is_hosts(word)) return note_call_through_pointer();
  const Site site = site_of(access.code);
  // A kernel may copy a whole object, but it reads the virtual table alone only to call.
  if (is_function(word) || access.is_aggregate || access.size != sizeof word) {
    return suspect(word, site);
  }
  report_fault_at("host object", site);
  fail(true);
}

}  // namespace

__attribute__((noinline)) void note_device_made(const char* start, size_t size) {
  for (size_t offset = 0; offset + sizeof(uintptr_t) <= size; offset += sizeof(uintptr_t)) {
    const uintptr_t word = word_at(start + offset);
    // A copy of an address that the host gave is still the host's.
    if (!is_code(word) || (engine::block_observer && engine::singleton<Suspects>().count(word))) {
      continue;
    }
    DeviceMade& made = engine::singleton<DeviceMade>();
    engine::Lock lock(made.mutex);
    made.insert(word);
  }
}

void see_last_write() {
  const engine::Span bytes = std::exchange(unseen_write, {});
  note_device_made(bytes.start, bytes.size);
}

void HostCodeCheck::settle() { see_last_write(); }

// A device variable has its first value now.
void HostCodeCheck::allocated(const engine::Allocation& allocation) {
  // Reading a large one that begins as zeros would only bring its pages in.
  if (!allocation.symbol || is_zero_filled(allocation.start)) return;
  note_device_made(allocation.start, allocation.size);
}

__attribute__((noinline)) void check_read(const Access& access) {
  if (reinterpret_cast<uintptr_t>(access.address) % sizeof(uintptr_t)) return;
  const auto* const words = reinterpret_cast<const uintptr_t*>(access.address);
  for (size_t each = 0; each < access.size / sizeof *words; ++each) {
    if (is_code(words[each])) check_code(words[each], access);
  }
}

bool has_called_through_pointer() { return has_called; }

void HostCodeCheck::call_began() { has_called = false; }

void HostCodeCheck::grid_began(const engine::Grid& grid) {
  indirect_calls::watch(!engine::singleton<Suspects>().empty());
  const engine::Invocation& call = grid.invocation;
  for (unsigned index = 1; index < call.count; ++index) {
    const auto* const words = static_cast<const uintptr_t*>(call.arguments[index]);
    for (size_t each = 0; each < call.types[index].size / sizeof *words; ++each) {
      if (!is_code(words[each])) continue;
      if (grid.is_child || !is_hosts(words[each])) {
        note_call_through_pointer();
      } else {
        suspect(words[each], grid.command.site);
      }
    }
  }
}

uintptr_t check_call(uintptr_t function) {
  if (!engine::block_observer) return function;
  const Suspects& suspects = engine::singleton<Suspects>();
  const auto found = suspects.find(function);
  if (found != suspects.end() && is_hosts(function)) {
    const auto [source, is_virtual] = found->second;
    report_fault_at(is_virtual ? "host object" : "host call", source);
    fail(is_virtual);
  }
  if (const uintptr_t twin = twin_of(function)) return twin;
  note_unchecked_call();
  return function;
}

void HostCodeCheck::grid_ended(bool was_the_only_one) {
  if (!was_the_only_one) return;
  engine::singleton<Suspects>().clear();
  indirect_calls::watch(false);
}

}  // namespace nvcc_plugin::checks::host_code
