#include "results.h"

#include <stdio.h>
#include <string.h>

#include <algorithm>

#include "containers/map.h"
#include "engine/observer.h"
#include "shortfall.h"

namespace nvcc_plugin::checks::results {
namespace {

uint64_t hash_on(uint64_t hash, const void* start, size_t size) {
  for (size_t each = 0; each < size; ++each) {
    hash = (hash ^ static_cast<const unsigned char*>(start)[each]) * 0x100000001b3;
  }
  return hash;
}

// A pointer counts by its offset, since arrays that swap places are still used alike.
uint64_t hash_of_launch(const engine::Grid& grid) {
  const engine::Invocation& call = grid.invocation;
  uint64_t hash = reinterpret_cast<uintptr_t>(&grid.kernel) + grid.block_count;
  for (unsigned index = 1; index < call.count; ++index) {
    const void* const argument = call.arguments[index];
    if (!call.types[index].is_data_pointer) {
      hash = hash_on(hash, argument, call.types[index].size);
    } else if (const Tracked* memory = array_at(*static_cast<char* const*>(argument))) {
      const size_t offset = *static_cast<char* const*>(argument) - memory->span.start;
      hash = hash_on(hash, &offset, sizeof offset);
    }
  }
  return hash;
}

// What the host can change unobserved: the bytes on either side of where a launch stopped.
struct Border {
  uint64_t before = 0;
  uint64_t after = 0;
};

Border border_of(const Tracked& memory, Extent left_out) {
  constexpr size_t kBytes = 256;
  const size_t before = std::min(left_out.first, kBytes);
  const size_t after = std::min(left_out.end - left_out.first, kBytes);
  const char* const middle = memory.span.start + left_out.first;
  const engine::HostAccess access(middle - before, before + after);
  return {hash_on(0, middle - before, before), hash_on(0, middle, after)};
}

struct Suspect {
  Shortfall shortfall;
  Issued launch;
  Time began;
  bool was_fresh;
  Vector<uint64_t> launches_seen;  // Those that are known not to go on.
  unsigned long long blocks;
  bool ignores_arguments = false;  // Its kernel has stopped at the same place with others.
  long long latest_finding = checks::latest_finding();
  Border border;
  bool is_reported = false;
  long long finding = 0;
};

long long report(const Tracked& memory, const Suspect& suspect) {
  const Shortfall& shortfall = suspect.shortfall;
  const guards::Guard& guard = shortfall.guard;
  char highest[24];
  snprintf(highest, sizeof highest, "%zu", guard.highest);
  const bool lost_one = guard.is_constant && memory.span.size % (guard.bound + 1) == 0;
  const Details details = {nullptr, highest, static_cast<long long>(guard.bound + lost_one)};
  Finding finding = {
      shortfall.problem,      {}, {}, &memory, memory.span.start + shortfall.first_missing,
      shortfall.missing_count};
  finding.details = &details;
  finding.arose_after = suspect.latest_finding;
  return report_at(suspect.launch, finding);
}

struct Explanation {
  Tracked memory;  // A copy, since the array may be freed first.
  Suspect suspect;
};

struct Suspects {
  engine::Mutex mutex;
  Map<const Tracked*, Suspect> arrays;
  Set<const Tracked*> done_in_pieces;
  Map<Site, Explanation> if_it_fails;
  bool is_serving_calls = false;

  void convict(const Tracked& memory, Suspect& suspect) {
    if (std::exchange(suspect.is_reported, true)) return;
    if (suspect.shortfall.needs_failure) {
      if_it_fails[suspect.launch.site] = {memory, suspect};
    } else {
      suspect.finding = report(memory, suspect);
    }
  }

  // The host may take a result piece by piece, between launches, so it may have been reported.
  void acquit(const Tracked* memory) {
    const auto found = arrays.find(memory);
    if (found == arrays.end()) return;
    if (found->second.finding) withdraw_finding(found->second.finding);
    if_it_fails.erase(found->second.launch.site);
    arrays.erase(memory);
  }

  // A host that fills the array anew changes the kernel's part too.
  void acquit_if_finished_by_host(const Tracked* memory) {
    const auto found = arrays.find(memory);
    if (found == arrays.end() || !memory->is_host_visible) return;
    const Suspect& suspect = found->second;
    const Border now = border_of(*memory, suspect.shortfall.left_out);
    if (now.before != suspect.border.before || now.after == suspect.border.after) return;
    const Time began = suspect.began;
    acquit_each([&](const Tracked*, const Suspect& each) { return each.began == began; });
  }

  void acquit_all_finished_by_host() {
    for (const Tracked* memory : all()) acquit_if_finished_by_host(memory);
  }

  template <class Test>
  void acquit_each(Test is_innocent) {
    for (const Tracked* memory : all()) {
      if (is_innocent(memory, arrays[memory])) acquit(memory);
    }
  }

  Vector<const Tracked*> all() const {
    Vector<const Tracked*> memories;
    for (const auto& [memory, suspect] : arrays) memories.push_back(memory);
    return memories;
  }
};

class LockedSuspects {
 public:
  Suspects* operator->() const { return &engine::singleton<Suspects>(); }

 private:
  engine::Lock<engine::Mutex> lock_{engine::singleton<Suspects>().mutex};
};

// The next call, which is not in sight, may go on from an offset that is 0 in this one.
bool may_be_first_piece(const engine::Invocation& call) {
  for (unsigned index = 1; index < call.count; ++index) {
    const bool is_integer = !call.types[index].is_data_pointer && call.types[index].size % 4 == 0;
    if (is_integer && *static_cast<const int*>(call.arguments[index]) == 0) return true;
  }
  return false;
}

// As in a reduction by halves, whose every launch has less to do.
bool was_further_before(const Tracked& memory, const Shortfall& shortfall) {
  const Shadow& shadow = memory.shadow;
  if (shortfall.left_out.first == 0 || !shadow.is_touched(shortfall.left_out.first)) return false;
  const size_t next = shortfall.left_out.first >> shadow.shift();
  const ShadowStamp beyond = shadow.first_read(next), within = shadow.first_read(next - 1);
  return beyond.time() && within.time() && beyond.site() == within.site();
}

bool stops_alike(const CheckedLaunch& launch, const Suspect& suspect) {
  const Vector<guards::Guard>& unreached = guards::unreached();
  return suspect.launch.name == launch.grid.kernel.name &&
         std::count(unreached.begin(), unreached.end(), suspect.shortfall.guard);
}

// Only a pitched copy's first rows are told of.
bool is_taken(const Tracked& memory, const Shortfall& shortfall, const void* start, size_t size) {
  return extent_in(memory, start, size).overlaps(shortfall.left_out) ||
         (memory.pitch && size == memory.row_bytes);
}

enum class Verdict { stands, guilty, goes_on, done_anew };

Verdict judge_later_use(const CheckedLaunch& launch, const Usage& use, const Suspect& suspect) {
  const Shortfall& earlier = suspect.shortfall;
  const Extent left_out = earlier.left_out;
  const bool reads = use.read.overlaps(left_out), writes = use.written.overlaps(left_out);
  if (!reads && !writes) return Verdict::stands;
  const bool starts_over = use.whole().first == 0;
  // Each piece of the work may lack its end.
  const size_t resumes_at = earlier.is_of_input ? use.whole().first : use.written.first;
  if (stops_alike(launch, suspect) && std::max(resumes_at, use.whole().first) > left_out.first)
    return Verdict::stands;
  // It may start a little way in, as a stencil does.
  const bool is_piece = use.whole().first > left_out.first / 16;
  const Verdict innocent = is_piece                       ? Verdict::goes_on
                           : stops_alike(launch, suspect) ? Verdict::stands
                                                          : Verdict::done_anew;
  if (earlier.is_of_input || !reads || left_out.first == 0) return innocent;
  const Tracked& memory = *use.memory;
  const bool is_of_whole_array = earlier.guard.bound * memory.element.size == memory.span.size;
  const bool is_next_stage = starts_over && suspect.launch.name != launch.grid.kernel.name;
  if (is_next_stage && (suspect.was_fresh || is_of_whole_array)) return Verdict::guilty;
  if (writes) return innocent;
  return suspect.was_fresh ? Verdict::guilty : Verdict::stands;
}

// True if the array needs no new judgement.
bool reconsider(const CheckedLaunch& launch, const Usage& use, const LockedSuspects& suspects) {
  const auto found = suspects->arrays.find(use.memory);
  if (found == suspects->arrays.end()) return suspects->done_in_pieces.count(use.memory);
  Suspect& suspect = found->second;
  const Verdict verdict = judge_later_use(launch, use, suspect);
  if (verdict == Verdict::stands) {
    const uint64_t hash = hash_of_launch(launch.grid);
    Vector<uint64_t>& seen = suspect.launches_seen;
    if (seen.size() > 64 || std::count(seen.begin(), seen.end(), hash)) return true;
    seen.push_back(hash);
    suspect.ignores_arguments |= stops_alike(launch, suspect);
  } else if (verdict == Verdict::guilty) {
    suspects->convict(*use.memory, suspect);
    suspects->arrays.erase(use.memory);
  } else {
    suspects->acquit(use.memory);
    if (verdict == Verdict::goes_on) suspects->done_in_pieces.insert(use.memory);
  }
  return verdict != Verdict::done_anew;
}

void suspect(const CheckedLaunch& launch, const Tracked& memory, const Shortfall& shortfall,
             const LockedSuspects& suspects) {
  const engine::Grid& grid = launch.grid;
  Suspect& added = suspects->arrays[&memory] = {shortfall,
                                                issued_as(grid),
                                                launch.began,
                                                is_fresh(memory, shortfall.left_out),
                                                {hash_of_launch(grid)},
                                                grid.block_count};
  if (memory.is_host_visible) added.border = border_of(memory, shortfall.left_out);
}

// For a launch that wrote no array. One that keeps nothing of its input leaves its counter unused.
void suspect_blank_arrays(const CheckedLaunch& launch, const LockedSuspects& suspects) {
  Vector<const Tracked*> blank;
  for (const Tracked* memory : arrays_given(launch.grid.invocation)) {
    if (std::count(launch.arrays.begin(), launch.arrays.end(), memory)) continue;
    if (memory->knows_written() && is_fresh(*memory, {0, memory->span.size})) {
      blank.push_back(memory);
    } else if (!launch.arrays.empty()) {
      return;
    }
  }
  for (const Tracked* memory : blank) {
    const size_t count = memory->span.size / std::max(memory->element.size, 1U);
    suspect(launch, *memory, {"nothing written", {0, memory->span.size}, 0, count}, suspects);
  }
}

bool has_printed;  // By the launch that is running.

}  // namespace

void ResultCheck::call_began() {
  const LockedSuspects suspects;
  suspects->arrays.clear();
  suspects->if_it_fails.clear();
  suspects->is_serving_calls = true;
}

void ResultCheck::program_ended(bool has_failed) {
  if (!has_failed) return;
  const LockedSuspects suspects;
  for (const auto& [site, each] : suspects->if_it_fails) report(each.memory, each.suspect);
}

void ResultCheck::device_ending() { LockedSuspects()->acquit_all_finished_by_host(); }
void ResultCheck::freeing() { LockedSuspects()->acquit_all_finished_by_host(); }

void ResultCheck::printed(unsigned, uintptr_t) {
  if (engine::block_observer) has_printed = true;
}

void ResultCheck::grid_began(const engine::Grid&) {
  has_printed = false;
  forget_repeated_writes();
  LockedSuspects()->acquit_all_finished_by_host();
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
  const Extent bytes = extent_in(*found->first, start, size);
  if (bytes.overlaps(found->second.shortfall.left_out)) suspects->arrays.erase(found->first);
}

void ResultCheck::copied(const void* destination, const void* source, size_t size) {
  filled(destination, size);
  const LockedSuspects suspects;
  if (suspects->arrays.empty()) return;
  const auto found = suspects->arrays.find(array_at(source));
  if (found != suspects->arrays.end() &&
      is_taken(*found->first, found->second.shortfall, source, size))
    suspects->convict(*found->first, found->second);
}

// What a kernel made of part of its input may be in any array.
void ResultCheck::fetched(const Tracked&, engine::Span) {
  const LockedSuspects suspects;
  for (auto& [memory, suspect] : suspects->arrays) {
    if (suspect.shortfall.is_of_input) suspects->convict(*memory, suspect);
  }
}

void ResultCheck::awaited(const engine::Frontier&) {
  const LockedSuspects suspects;
  for (auto& [memory, suspect] : suspects->arrays) {
    if (memory->is_host_visible) suspects->convict(*memory, suspect);
  }
}

void ResultCheck::launch_ended(const CheckedLaunch& launch) {
  const LockedSuspects suspects;
  if (launch.grid.is_aborted()) return;
  if (suspects->is_serving_calls && may_be_first_piece(launch.grid.invocation)) return;
  Vector<Usage> arrays;
  for (const Tracked* memory : launch.arrays) arrays.push_back({launch, *memory});
  const bool has_written = std::any_of(arrays.begin(), arrays.end(),
                                       [](const Usage& each) { return bool(each.written); });
  // A kernel that only prints is often launched for the first few elements.
  const bool is_preview = has_printed && !has_written;
  for (const Usage& array : arrays) {
    if (reconsider(launch, array, suspects) || is_preview) continue;
    const Shortfall shortfall = find_shortfall(launch, arrays, array);
    if (shortfall.problem && !was_further_before(*array.memory, shortfall))
      suspect(launch, *array.memory, shortfall, suspects);
  }
  const bool is_idle = arrays.empty() && !guards::has_tested();
  if (!has_written && !is_idle && launch.is_whole) suspect_blank_arrays(launch, suspects);
}

// Unless it is like one that was seen, it may have written the rest.
void ResultCheck::launch_skipped(const engine::Grid& grid) {
  const LockedSuspects suspects;
  if (suspects->arrays.empty()) return;
  suspects->acquit_all_finished_by_host();
  const Vector<Tracked*> given = arrays_given(grid.invocation);
  const uint64_t hash = hash_of_launch(grid);
  suspects->acquit_each([&](const Tracked* memory, const Suspect& suspect) {
    const bool is_alike = suspect.ignores_arguments && suspect.launch.name == grid.kernel.name &&
                          suspect.blocks == grid.block_count;
    return std::count(given.begin(), given.end(), memory) && !is_alike &&
           !std::count(suspect.launches_seen.begin(), suspect.launches_seen.end(), hash);
  });
}

}  // namespace nvcc_plugin::checks::results
