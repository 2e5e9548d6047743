#include "bystanders.h"

#include <algorithm>

#include "containers/map.h"

namespace nvcc_plugin::checks::bystanders {
namespace {

constexpr size_t kMostArrays = 64;

struct Bystanders {
  engine::Mutex mutex;
  Vector<Tracked*> arrays;  // Those whose every write has been seen.
  unsigned running_grids = 0;
  unsigned blind_spots_before = 0;  // The first of those began.

  // Whether the kernel's checked blocks have found all their arrays in its arguments.
  Map<const engine::Kernel*, bool> is_direct;
};

Bystanders& all() { return engine::singleton<Bystanders>(); }

template <class Test>
void drop_each(Test is_dropped) {
  Vector<Tracked*>& arrays = all().arrays;
  arrays.erase(std::remove_if(arrays.begin(), arrays.end(), is_dropped), arrays.end());
}

// All blind spots since `before` are of this launch.
void spare_from(const engine::Grid& grid, unsigned before) {
  if (all().arrays.empty()) return;
  const Vector<Tracked*> given = arrays_given(grid.invocation);
  const bool is_direct = all().running_grids == 0 && all().is_direct[&grid.kernel];
  drop_each([&](const Tracked* memory) {
    return !is_direct || memory->is_filled || memory->blind_spots_before != before ||
           std::count(given.begin(), given.end(), memory);
  });
  for (Tracked* memory : all().arrays) memory->blind_spots_before = blind_spots();
}

}  // namespace

void BystanderCheck::allocated(const engine::Allocation& allocation) {
  if (is_sanitizing || allocation.kind != engine::MemoryKind::device) return;
  engine::Lock lock(all().mutex);
  if (all().arrays.size() == kMostArrays) all().arrays.erase(all().arrays.begin());
  if (Tracked* const memory = array_at(allocation.start)) all().arrays.push_back(memory);
}

void BystanderCheck::released(const Tracked& memory) {
  engine::Lock lock(all().mutex);
  drop_each([&](const Tracked* each) { return each == &memory; });
}

void BystanderCheck::grid_began(const engine::Grid&) {
  engine::Lock lock(all().mutex);
  if (all().running_grids++ == 0) return void(all().blind_spots_before = blind_spots());
  all().arrays.clear();  // The blind spots of two grids cannot be told apart.
}

void BystanderCheck::launch_ended(const CheckedLaunch& launch) {
  engine::Lock lock(all().mutex);
  all().running_grids -= all().running_grids > 0;
  if (all().arrays.empty()) return;
  const Vector<Tracked*> given = arrays_given(launch.grid.invocation);
  bool& is_direct = all().is_direct.insert(&launch.grid.kernel, true).first->second;
  for (const Tracked* memory : launch.arrays) {
    is_direct &= memory->is_variable || std::count(given.begin(), given.end(), memory);
  }
  if (!launch.is_whole) spare_from(launch.grid, all().blind_spots_before);
}

// Its one blind spot has been counted.
void BystanderCheck::launch_skipped(const engine::Grid& grid) {
  engine::Lock lock(all().mutex);
  spare_from(grid, blind_spots() - 1);
}

}  // namespace nvcc_plugin::checks::bystanders
