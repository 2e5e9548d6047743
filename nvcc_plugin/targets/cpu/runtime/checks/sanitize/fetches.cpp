#include "fetches.h"

#include "containers/map.h"
#include "state.h"
#include "usage.h"

namespace nvcc_plugin::checks::fetches {
namespace {

// An array that a kernel has written, and that the host has not taken from since.
struct Result {
  Tracked memory;  // A copy, since the array may be freed first.
  Issued launch;
  unsigned long long number;  // The later, the higher.
  bool is_in_place;
  bool is_passed_on;  // A copy or another launch has read it, so it may have served its purpose.
};

// What a kernel's checked launches have done through one of its parameters.
struct Role {
  bool reads;
  bool writes;
};

struct Fetches {
  engine::Mutex mutex;
  unsigned long long writes = 0;
  unsigned long long writes_before_fetch = 0;
  bool is_serving_calls = false;
  Map<const Tracked*, Result> waiting;
  Map<std::pair<Site, Site>, Result> freed;  // The latest, by the lines that made and filled it.
  Map<std::pair<const engine::Kernel*, unsigned>, Role> roles;
};

Fetches& all() { return engine::singleton<Fetches>(); }

void note_taken(const Tracked* memory) {
  engine::Lock lock(all().mutex);
  all().waiting.erase(memory);
  all().writes_before_fetch = all().writes;
}

// The last of a kernel's steps in place often finds nothing more to write.
void note_use(const engine::Grid& grid, const Tracked& memory, Role role) {
  if (memory.is_host_visible) return;
  if (role.writes)
    return void(
        all().waiting[&memory] = {memory, issued_as(grid), ++all().writes, role.reads, false});
  const auto found = all().waiting.find(&memory);
  if (found == all().waiting.end() || !role.reads) return;
  Result& result = found->second;
  result.is_passed_on |= !result.is_in_place || result.launch.name != grid.kernel.name;
}

const char* pointer_given(const engine::Invocation& call, unsigned index) {
  return call.types[index].is_data_pointer ? *static_cast<char**>(call.arguments[index]) : nullptr;
}

// Findings of one line would count as one, whatever their arrays.
void report_unfetched(const char* problem, const Result& result) {
  Finding finding = {problem, {}, {}, &result.memory, result.memory.span.start};
  finding.other.stamp.site = result.memory.allocated_at;
  report_at(result.launch, finding);
}

}  // namespace

void FetchCheck::call_began() { all().is_serving_calls = true; }

void FetchCheck::released(const Tracked& memory) {
  engine::Lock lock(all().mutex);
  const auto found = all().waiting.find(&memory);
  if (found == all().waiting.end()) return;
  all().freed[{memory.allocated_at, found->second.launch.site}] = found->second;
  all().waiting.erase(&memory);
}

void FetchCheck::copied(const void*, const void* source, size_t) {
  engine::Lock lock(all().mutex);
  const auto found = all().waiting.find(array_at(source));
  if (found != all().waiting.end()) found->second.is_passed_on = true;
}

void FetchCheck::fetched(const Tracked& memory, engine::Span) { note_taken(&memory); }

void FetchCheck::library_reads(const engine::Command&, const char*, engine::Span elements, size_t) {
  note_taken(array_at(elements.start));
}

void FetchCheck::launch_ended(const CheckedLaunch& launch) {
  engine::Lock lock(all().mutex);
  const engine::Invocation& call = launch.grid.invocation;
  for (const Tracked* memory : launch.arrays) {
    const Usage usage(launch, *memory);
    const Role role = {bool(usage.read), bool(usage.written)};
    note_use(launch.grid, *memory, role);
    for (unsigned index = 1; index < call.count; ++index) {
      if (!memory->span.contains(pointer_given(call, index))) continue;
      Role& known = all().roles[{&launch.grid.kernel, index}];
      known = {known.reads || role.reads, known.writes || role.writes};
    }
  }
}

void FetchCheck::launch_skipped(const engine::Grid& grid) {
  engine::Lock lock(all().mutex);
  for (unsigned index = 1; index < grid.invocation.count; ++index) {
    const auto role = all().roles.find({&grid.kernel, index});
    if (role == all().roles.end()) continue;
    if (const Tracked* memory = array_at(pointer_given(grid.invocation, index)))
      note_use(grid, *memory, role->second);
  }
}

// Judging a record takes a while, and from a shell it would start the explainer.
void FetchCheck::program_ended(bool has_failed) {
  engine::Lock lock(all().mutex);
  if (!has_failed && (all().is_serving_calls || !events::has_folder())) return;
  Map<unsigned long long, const Result*> latest_first;
  for (const auto& [memory, result] : all().waiting) latest_first[~result.number] = &result;
  for (const auto& [sites, result] : all().freed) latest_first[~result.number] = &result;
  for (const auto& [number, result] : latest_first) {
    if (has_failed) {
      report_unfetched(result->is_passed_on ? "passed on unfetched" : "never fetched", *result);
    } else if (!result->is_passed_on && result->number > all().writes_before_fetch) {
      return report_unfetched("left unfetched", *result);
    }
  }
}

}  // namespace nvcc_plugin::checks::fetches
