#include "constants.h"

#include <nvcc_plugin/engine/variables.h>

#include <algorithm>

#include "containers/map.h"
#include "usage.h"

namespace nvcc_plugin::checks::constants {
namespace {

struct NeverFilled : Set<const Tracked*> {
  engine::Mutex mutex;
};

NeverFilled& never_filled() { return engine::singleton<NeverFilled>(); }

bool take(const Tracked* memory) {
  engine::Lock lock(never_filled().mutex);
  return never_filled().erase(memory);
}

}  // namespace

// Python sets a module's variables without a copy.
void ConstantCheck::call_began() {
  engine::Lock lock(never_filled().mutex);
  never_filled().clear();
}

void ConstantCheck::allocated(const engine::Allocation& allocation) {
  if (!allocation.symbol || allocation.flags != engine::kConstantSymbol) return;
  engine::Lock lock(never_filled().mutex);
  never_filled().insert(array_at(allocation.start));
}

void ConstantCheck::filled(const void* start, size_t) {
  if (!never_filled().empty()) take(array_at(start));
}

void ConstantCheck::copied(const void* destination, const void*, size_t size) {
  filled(destination, size);
}

// One with an initialiser mostly holds more than zeros, and diagnosis/excuses.py sees to the rest.
void ConstantCheck::launch_ended(const CheckedLaunch& launch) {
  for (const Tracked* memory : launch.arrays) {
    if (!memory->is_variable || !take(memory)) continue;
    const engine::HostAccess access(memory->span.start, memory->span.size);
    if (std::all_of(memory->span.start, memory->span.end(), [](char byte) { return !byte; }))
      report_at(issued_as(launch.grid), {"unset constant", {}, {}, memory, memory->span.start});
  }
}

}  // namespace nvcc_plugin::checks::constants
