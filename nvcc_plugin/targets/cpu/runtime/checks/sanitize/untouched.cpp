#include "untouched.h"

#include <sys/mman.h>

#include <algorithm>

#include "containers/map.h"

namespace nvcc_plugin::checks::untouched {
namespace {

struct Managed {
  engine::Mutex mutex;
  Set<const Tracked*> never_launched;
  Vector<Tracked*> followed;
};

Managed& managed() { return engine::singleton<Managed>(); }

bool is_untouched([[maybe_unused]] engine::Span array) {
#ifdef __linux__
  unsigned char is_resident[1024];
  const size_t page = engine::system_page_bytes(), stride = sizeof is_resident * page;
  const engine::Span pages = engine::pages_around(array);
  for (size_t done = 0; done < pages.size; done += stride) {
    const size_t bytes = std::min(stride, pages.size - done);
    if (mincore(pages.start + done, bytes, is_resident) != 0) return false;
    if (std::any_of(is_resident, is_resident + bytes / page, [](auto each) { return each & 1; }))
      return false;
  }
  return true;
#else
  return false;
#endif
}

}  // namespace

void UntouchedCheck::allocated(const engine::Allocation& allocation) {
  if (allocation.kind != engine::MemoryKind::managed || !allocation.has_own_pages) return;
  engine::Lock lock(managed().mutex);
  managed().never_launched.insert(array_at(allocation.start));
}

void UntouchedCheck::released(const Tracked& memory) {
  engine::Lock lock(managed().mutex);
  managed().never_launched.erase(&memory);
  Vector<Tracked*>& followed = managed().followed;
  followed.erase(std::remove(followed.begin(), followed.end(), &memory), followed.end());
}

void UntouchedCheck::grid_began(const engine::Grid& grid) {
  engine::Lock lock(managed().mutex);
  if (managed().never_launched.empty()) return;
  for (Tracked* memory : arrays_given(grid.invocation)) {
    if (!managed().never_launched.erase(memory) || !is_untouched(memory->span)) continue;
    memory->written = static_cast<char*>(zeroed(memory->span.size));
    memory->blind_spots_before = blind_spots();
    managed().followed.push_back(memory);
  }
}

void UntouchedCheck::grid_ended(bool was_the_only_one) {
  engine::Lock lock(managed().mutex);
  if (!was_the_only_one) return;
  for (Tracked* memory : managed().followed) {
    discard(std::exchange(memory->written, nullptr), memory->span.size);
  }
  managed().followed.clear();
}

}  // namespace nvcc_plugin::checks::untouched
