#include "guards.h"

#include <algorithm>

#include "per_thread.h"

namespace nvcc_plugin::checks::guards {
namespace {

constexpr unsigned kBoundsKept = 24;

Guard tested[kBoundsKept];
unsigned tested_count;

// For each axis, the index of the running block's threads that are outermost, or else none's.
__thread uint3 far_face;

struct Outermost {
  bool is_so;
};

void note(uint64_t index, uint64_t bound) {
  Guard* const end = tested + tested_count;
  Guard* const known = std::find_if(tested, end, [=](Guard each) { return each.bound == bound; });
  if (known != end) {
    known->highest = std::max(known->highest, size_t{index});
  } else if (bound > 2 && tested_count < kBoundsKept) {
    tested[tested_count++] = {index, bound};
  }
}

bool is_bound(uint64_t value) {
  return std::any_of(tested, tested + tested_count,
                     [=](Guard each) { return each.bound == value; });
}

bool is_own_index(uint64_t value) {
  return value == uint64_t{blockIdx.x} * blockDim.x + threadIdx.x ||
         value == uint64_t{blockIdx.y} * blockDim.y + threadIdx.y;
}

// An index that was read from memory may stop anywhere.
bool is_from_shape(size_t highest, size_t blocks, size_t threads) {
  const size_t count = highest + 1, all = blocks * threads;
  const bool lacks_a_part = count == threads || count == blocks || count == blocks + threads - 1 ||
                            highest == all - threads;
  return all > 1 && highest > 0 &&
         (count % all == 0 || count * engine::kLanes == all || lacks_a_part);
}

}  // namespace

void GuardCheck::grid_began(const engine::Grid&) { tested_count = 0; }

void GuardCheck::block_began() {
  const auto face = [](unsigned block, unsigned blocks, unsigned threads) {
    return block + 1 == blocks && blocks * threads > 1 ? threads - 1 : ~0U;
  };
  far_face = {face(blockIdx.x, gridDim.x, blockDim.x), face(blockIdx.y, gridDim.y, blockDim.y),
              face(blockIdx.z, gridDim.z, blockDim.z)};
  if (engine::current_block->grid().block_count * engine::current_block->thread_count() == 1)
    far_face.x = 0;
  ready_states<Outermost>();
  has_far_face = (far_face.x & far_face.y & far_face.z) != ~0U;
}

void GuardCheck::thread_began() {
  if (!is_rare(has_far_face)) return;
  state_of<Outermost>().is_so =
      (threadIdx.x == far_face.x || threadIdx.y == far_face.y || threadIdx.z == far_face.z);
}

// Compilers turn `i < 1000` into `i <= 999`, and put either operand first.
__attribute__((noinline)) void note_test(uint64_t first, uint64_t second, bool is_first_constant) {
  if (!state_of<Outermost>().is_so) return;
  if (is_first_constant) return note(second, first), note(second, first + 1);
  const bool is_first_known = is_bound(first), is_second_known = is_bound(second);
  const auto [less, more] = std::minmax(first, second);
  if (!is_first_known && !is_second_known && is_own_index(more)) return note(more, less);
  // An index along one axis passes the bound of a shorter axis on its way.
  if (is_first_known == is_second_known) {
    if (less != more || is_first_known) note(less, more);
    return;
  }
  note(is_first_known ? second : first, is_first_known ? first : second);
  if (is_first_known && first < second) note(first, second);
}

bool has_tested() { return tested_count > 0; }

Vector<Guard> unreached(const engine::LaunchConfiguration& shape) {
  Vector<Guard> found;
  std::copy_if(tested, tested + tested_count, std::back_inserter(found), [&](Guard each) {
    return each.highest < each.bound - 1 &&
           (each.highest == 0 || is_from_shape(each.highest, shape.grid.x, shape.block.x) ||
            is_from_shape(each.highest, shape.grid.y, shape.block.y) ||
            is_from_shape(each.highest, shape.grid.z, shape.block.z));
  });
  return found;
}

}  // namespace nvcc_plugin::checks::guards
