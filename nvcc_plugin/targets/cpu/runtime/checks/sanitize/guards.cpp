#include "guards.h"

#include <algorithm>

#include "per_thread.h"

namespace nvcc_plugin::checks::guards {
namespace {

constexpr unsigned kTestsKept = 32;
constexpr unsigned kSlots = 256;
constexpr int64_t kNotMade = INT64_MIN;

// One comparison in the kernel's code.
struct Test {
  uintptr_t code;
  int64_t bound;
  int64_t highest;
  bool is_constant;
  bool is_ruled_out;
  int64_t first_index[engine::kMaxThreads];  // By thread. A loop goes on to others.
};

struct Tests {
  Test in_order[kTestsKept];
  unsigned count;
  Test* by_hash[kSlots];
  Vector<Guard> unreached;
};

Tests& tests() { return engine::singleton<Tests>(); }

unsigned along(dim3 size, unsigned axis) {
  return axis == 0 ? size.x : axis == 1 ? size.y : size.z;
}

Test* test_at(uintptr_t code, int64_t bound, bool is_constant) {
  Tests& all = tests();
  unsigned slot = code / 8 % kSlots;
  while (all.by_hash[slot] && all.by_hash[slot]->code != code) slot = (slot + 1) % kSlots;
  if (all.by_hash[slot] || all.count == kTestsKept) return all.by_hash[slot];
  Test& test = all.in_order[all.count++];
  test.code = code, test.bound = bound, test.highest = kNotMade;
  test.is_constant = is_constant, test.is_ruled_out = bound <= 2;
  std::fill_n(test.first_index, engine::current_block->thread_count(), kNotMade);
  return all.by_hash[slot] = &test;
}

// Going back from the outermost thread, by how much the index falls at a time. It may stay the same
// for a few threads, as when each warp takes a row. 0 if it never changes, and -1 if it is uneven.
int64_t step_along(const int64_t* outermost, unsigned threads, unsigned distance) {
  int64_t step = 0;
  unsigned run = 0;
  for (unsigned back = 1; back < threads; ++back) {
    const int64_t index = *(outermost - back * distance);
    if (index == kNotMade) break;
    const int64_t fall = *(outermost - (back - 1) * distance) - index;
    if (!run && fall) run = back, step = fall;
    if (run && (step < 0 || threads % run || fall != (back % run ? 0 : step))) return -1;
  }
  return step;
}

// Its bound is 0 unless the test is of an index that comes from the threads' places in the grid.
Guard guard_in(const Test& test) {
  unsigned rank = engine::current_block->thread_count();
  while (rank > 0 && test.first_index[rank - 1] == kNotMade) --rank;
  if (test.is_ruled_out || rank-- == 0 || test.first_index[rank] < 0) return {};
  const int64_t* const last = test.first_index + rank;
  Guard guard = {size_t(*last), 0, size_t(test.bound), 0, test.is_constant};
  for (unsigned distance = 1; guard.axis < 3; distance *= along(blockDim, guard.axis++)) {
    const unsigned threads = along(blockDim, guard.axis), place = rank / distance % threads;
    const int64_t step = step_along(last, place + 1, distance);
    if (step == 0) continue;
    guard.step = step;
    return step > 0 && place + 1 == threads ? guard : Guard{};
  }
  if (test.highest != *last) return {};
  for (guard.axis = 0; guard.axis < 3; ++guard.axis) {
    const bool is_flat = along(blockDim, guard.axis) == 1;
    if (guard.highest + 1 == along(gridDim, guard.axis) && (guard.highest || is_flat)) return guard;
  }
  return {};
}

}  // namespace

void GuardCheck::grid_began(const engine::Grid&) {
  tests().count = 0;
  tests().unreached.clear();
}

void GuardCheck::block_began() {
  is_following_tests =
      blockIdx.x + 1 == gridDim.x && blockIdx.y + 1 == gridDim.y && blockIdx.z + 1 == gridDim.z;
  if (!is_following_tests) return;
  tests().count = 0;
  std::fill_n(tests().by_hash, kSlots, nullptr);
}

// Once a test shows that the grid just fits an axis, the later ones there are about something else.
void GuardCheck::block_ended() {
  if (!std::exchange(is_following_tests, false)) return;
  bool fits[3] = {};
  for (unsigned each = 0; each < tests().count; ++each) {
    const Test& test = tests().in_order[each];
    const Guard guard = guard_in(test);
    if (!guard.bound || fits[guard.axis]) continue;
    const size_t next = guard.highest + std::max<size_t>(guard.step, 1);
    if (next < guard.bound && test.highest + 1 < test.bound) {
      tests().unreached.push_back(guard);
    } else if (next >= size_t{along(gridDim, guard.axis)} * along(blockDim, guard.axis)) {
      fits[guard.axis] = true;
    }
  }
}

// Compilers put either operand first. Once an index has passed its bound, it is the greater one.
__attribute__((noinline)) void note_test(int64_t first, int64_t second, bool is_first_constant,
                                         uintptr_t code) {
  const int64_t index = is_first_constant ? second : std::min(first, second);
  const int64_t bound = is_first_constant ? first : std::max(first, second);
  Test* const test = test_at(code, bound, is_first_constant);
  if (!test || test->is_ruled_out) return;
  test->is_ruled_out = bound != test->bound || index > bound;
  test->highest = std::max(test->highest, index);
  int64_t& first_index = test->first_index[running_rank()];
  if (first_index == kNotMade) first_index = index;
}

bool has_tested() { return tests().count > 0; }

const Vector<Guard>& unreached() { return tests().unreached; }

}  // namespace nvcc_plugin::checks::guards
