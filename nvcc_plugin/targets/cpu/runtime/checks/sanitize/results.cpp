#include "results.h"

#include <string>

#include "containers/map.h"
#include "containers/vector.h"
#include "findings.h"
#include "shortfall.h"

namespace nvcc_plugin::checks::results {
namespace {

struct Suspect {
  Shortfall shortfall;
  Issued launch;
  uint64_t arguments;
  Time began;
  long long reported_as = 0;
};

LatestUse use_of_missing(const Tracked& memory, const Suspect& suspect) {
  return latest_use(memory, suspect.shortfall.missing.start - memory.span.start);
}

void report(const Tracked& memory, Suspect& suspect) {
  if (suspect.reported_as) return;
  const Shortfall& shortfall = suspect.shortfall;
  Finding finding = {shortfall.problem, {}, {}, &memory, shortfall.missing.start, shortfall.count};
  const std::string highest = std::to_string(shortfall.guard.highest);
  const Details details = {nullptr, highest.c_str(), static_cast<long long>(shortfall.guard.bound)};
  finding.details = &details;
  finding.event.stamp.site = suspect.launch.site;
  const Issued works[2] = {suspect.launch};
  finding.works = works;
  suspect.reported_as = report_finding(finding);
}

struct Suspects {
  engine::Mutex mutex;
  Map<const Tracked*, Suspect> arrays;
  Set<const Tracked*> done_in_pieces;
  bool is_serving_calls = false;

  // What a kernel made of part of its input may be in any array.
  void report_unread() {
    for (auto& [memory, suspect] : arrays) {
      if (suspect.shortfall.is_of_input) report(*memory, suspect);
    }
  }

  void acquit(const Tracked* memory) {
    const auto found = arrays.find(memory);
    if (found == arrays.end()) return;
    // The host may take a result piece by piece, between launches.
    if (found->second.reported_as) withdraw_finding(found->second.reported_as);
    arrays.erase(found);
  }
};

class LockedSuspects {
 public:
  Suspects* operator->() const { return &engine::singleton<Suspects>(); }

 private:
  engine::Lock<engine::Mutex> lock_{engine::singleton<Suspects>().mutex};
};

uint64_t hash_of_launch(const engine::Grid& grid) {
  uint64_t hash = reinterpret_cast<uintptr_t>(&grid.kernel) + grid.block_count;
  for (unsigned index = 1; index < grid.invocation.count; ++index) {
    const auto* const bytes = static_cast<const unsigned char*>(grid.invocation.arguments[index]);
    for (size_t each = 0; each < grid.invocation.types[index].size; ++each) {
      hash = (hash ^ bytes[each]) * 0x100000001b3;
    }
  }
  return hash;
}

bool overlap(engine::Span first, engine::Span second) {
  return first.start < second.end() && second.start < first.end();
}

// The next call, which is not in sight, may go on from an offset that is 0 in this one.
bool may_be_first_piece(const engine::Invocation& call) {
  for (unsigned index = 1; index < call.count; ++index) {
    const bool is_integer = !call.types[index].is_data_pointer && call.types[index].size % 4 == 0;
    if (is_integer && *static_cast<const int*>(call.arguments[index]) == 0) return true;
  }
  return false;
}

// True if the suspect stands, or has been found guilty.
bool reconsider(const CheckedLaunch& launch, const Tracked& memory,
                const LockedSuspects& suspects) {
  Suspect& suspect = suspects->arrays[&memory];
  const Shortfall& earlier = suspect.shortfall;
  const LatestUse use = use_of_missing(memory, suspect);
  const bool starts_over = latest_use(memory, 0).either() >= launch.began;
  const bool is_whole_array = earlier.guard.bound * memory.element.size == memory.span.size;
  const bool takes_it_for_done =
      use.read >= launch.began && !earlier.is_of_input &&
      ((earlier.missing.start > memory.span.start && memory.knows_written() &&
        is_fresh(memory, {earlier.missing.start, 1})) ||
       (starts_over && is_whole_array && suspect.launch.name != launch.grid.kernel.name));
  if (takes_it_for_done) {
    report(memory, suspect);
    suspects->arrays.erase(&memory);
    return true;
  }
  const bool may_have_gone_on =
      !launch.is_whole && suspect.arguments != hash_of_launch(launch.grid);
  const bool was_blank = earlier.missing.size == memory.span.size;
  if (use.either() < suspect.began && !may_have_gone_on && !was_blank) return true;
  if (!starts_over) suspects->done_in_pieces.insert(&memory);
  suspects->acquit(&memory);
  return false;
}

}  // namespace

void ResultCheck::call_began() {
  const LockedSuspects suspects;
  suspects->arrays.clear();
  suspects->is_serving_calls = true;
}

void ResultCheck::released(const Tracked& memory) {
  const LockedSuspects suspects;
  suspects->arrays.erase(&memory);
  suspects->done_in_pieces.erase(&memory);
}

void ResultCheck::filled(const void* start, size_t size) {
  const LockedSuspects suspects;
  if (suspects->arrays.empty()) return;
  const auto found = suspects->arrays.find(array_at(start));
  if (found == suspects->arrays.end()) return;
  const engine::Span bytes = {const_cast<char*>(static_cast<const char*>(start)), size};
  if (overlap(bytes, found->second.shortfall.missing)) suspects->arrays.erase(found);
}

void ResultCheck::copied(const void* destination, const void*, size_t size) {
  filled(destination, size);
}

void ResultCheck::fetched(const Tracked& memory, engine::Span bytes) {
  const LockedSuspects suspects;
  const auto found = suspects->arrays.find(&memory);
  if (found != suspects->arrays.end() && overlap(bytes, found->second.shortfall.missing)) {
    report(memory, found->second);
  }
  suspects->report_unread();
}

void ResultCheck::awaited(const engine::Frontier&) {
  const LockedSuspects suspects;
  for (auto& [memory, suspect] : suspects->arrays) {
    if (memory->is_host_visible) report(*memory, suspect);
  }
}

void ResultCheck::launch_ended(const CheckedLaunch& launch) {
  const engine::Grid& grid = launch.grid;
  const LockedSuspects suspects;
  if (grid.is_aborted() || (suspects->is_serving_calls && may_be_first_piece(grid.invocation)))
    return;
  const auto suspect = [&](const Tracked* memory, const Shortfall& shortfall) {
    const Issued issued = {grid.kernel.name, true, false, grid.command.site};
    suspects->arrays[memory] = {shortfall, issued, hash_of_launch(grid), launch.began};
  };
  const Vector<guards::Guard> unreached = guards::unreached(grid.configuration);
  for (const Tracked* memory : launch.arrays) {
    if (suspects->arrays.count(memory) && reconsider(launch, *memory, suspects)) continue;
    if (suspects->done_in_pieces.count(memory)) continue;
    const Shortfall shortfall = find_shortfall(launch, unreached, *memory);
    if (shortfall.problem) suspect(memory, shortfall);
  }
  if (!launch.arrays.empty() || !launch.is_whole || !guards::has_tested()) return;
  for (const Tracked* memory : arrays_given(grid.invocation)) {
    if (!memory->knows_written() || !is_fresh(*memory, memory->span)) continue;
    const size_t count = memory->span.size / (memory->element.size ? memory->element.size : 1);
    suspect(memory, {"nothing written", memory->span, count});
  }
}

// Unless it is the same launch again, it may have written the rest.
void ResultCheck::launch_skipped(const engine::Grid& grid) {
  const LockedSuspects suspects;
  if (suspects->arrays.empty()) return;
  for (const Tracked* memory : arrays_given(grid.invocation)) {
    const auto known = suspects->arrays.find(memory);
    if (known != suspects->arrays.end() && known->second.arguments != hash_of_launch(grid)) {
      suspects->acquit(memory);
    }
  }
}

}  // namespace nvcc_plugin::checks::results
