#include "fetches.h"

#include "containers/map.h"
#include "findings.h"
#include "shortfall.h"

namespace nvcc_plugin::checks::fetches {
namespace {

// An array that a kernel has written, and that nothing has taken from since.
struct Result {
  Tracked memory;
  Issued launch;
  unsigned fetches_before;
  unsigned launch_number;
  bool is_scratch;  // The same launch read it, so it may have served its purpose.
};

struct Fetches {
  engine::Mutex mutex;
  unsigned count = 0;
  unsigned launches = 0;
  Map<const Tracked*, Result> waiting;
  Map<Site, Result> freed;                      // The latest of each launch's line.
  Map<const Tracked*, long long> short_copies;  // A finding, or 0 after any other copy.
};

Fetches& all() { return engine::singleton<Fetches>(); }

void note_taken(const Tracked* memory) {
  engine::Lock lock(all().mutex);
  all().waiting.erase(memory);
}

void check_size(const Tracked& memory, engine::Span bytes) {
  const auto [known, is_first] = all().short_copies.insert(&memory, 0);
  const bool is_short = bytes.start == memory.span.start && memory.lacks_sizeof(bytes.size);
  if (!is_short && known->second) withdraw_finding(std::exchange(known->second, 0));
  if (!is_short || !is_first || !results::latest_use(memory, memory.span.size - 1).write) return;
  Finding finding = {"short copy", {}, {}, &memory, bytes.start, bytes.size};
  finding.event.stamp.site = site_of_host_call();
  known->second = report_finding(finding);
}

void report_unfetched(const Result& result) {
  const bool is_final = !result.is_scratch && result.launch_number == all().launches;
  if (!is_final && result.fetches_before != all().count) return;
  const Issued works[2] = {result.launch};
  Finding finding = {"never fetched", {}, {}, &result.memory, result.memory.span.start};
  finding.event.stamp.site = result.launch.site;
  finding.works = works;
  report_finding(finding);
}

}  // namespace

void FetchCheck::released(const Tracked& memory) {
  engine::Lock lock(all().mutex);
  all().short_copies.erase(&memory);
  const auto result = all().waiting.find(&memory);
  if (result == all().waiting.end()) return;
  all().freed[result->second.launch.site] = result->second;
  all().waiting.erase(result);
}

void FetchCheck::copied(const void*, const void* source, size_t) { note_taken(array_at(source)); }

void FetchCheck::library_reads(const engine::Command&, const char*, engine::Span elements, size_t) {
  note_taken(array_at(elements.start));
}

void FetchCheck::fetched(const Tracked& memory, engine::Span bytes) {
  engine::Lock lock(all().mutex);
  ++all().count;
  check_size(memory, bytes);
}

void FetchCheck::launch_ended(const CheckedLaunch& launch) {
  engine::Lock lock(all().mutex);
  ++all().launches;
  for (const Tracked* memory : launch.arrays) {
    if (memory->is_host_visible) ++all().count;
    if (memory->is_host_visible) continue;
    const results::LatestUse use = results::latest_use(*memory, 0);
    if (use.write < launch.began) {
      all().waiting.erase(memory);
      continue;
    }
    const Issued issued = {launch.grid.kernel.name, true, false, launch.grid.command.site};
    all().waiting[memory] = {*memory, issued, all().count, all().launches,
                             use.read >= launch.began};
  }
}

// A benchmark leaves its results where they are, so only a failure makes them worth a word.
void FetchCheck::program_failed() {
  engine::Lock lock(all().mutex);
  for (const auto& [memory, result] : all().waiting) report_unfetched(result);
  for (const auto& [site, result] : all().freed) report_unfetched(result);
}

}  // namespace nvcc_plugin::checks::fetches
