// Runs a block as gangs. They take turns in a ring, each going on to its next barrier or its end.
#include <nvcc_plugin/engine/gang.h>
#include <stdint.h>
#include <string.h>

#include "block.h"
#include "grid.h"

namespace nvcc_plugin::engine {
namespace {

template <class Word>
void shuffle_words(void* values, const unsigned* sources, unsigned mask) {
  Word given[kLanes];
  memcpy(given, values, sizeof given);
  for (unsigned absent = ~mask; absent; absent &= absent - 1) given[first_lane(absent)] = 0;
  auto* const taken = static_cast<char*>(values);
#pragma GCC unroll 32
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    memcpy(taken + lane * sizeof(Word), &given[sources[lane] % kLanes], sizeof(Word));
  }
}

}  // namespace

void shuffle_lanes(void* values, size_t size, const unsigned* sources, unsigned mask) noexcept {
  if (size == 4) return shuffle_words<uint32_t>(values, sources, mask);
  if (size == 8) return shuffle_words<uint64_t>(values, sources, mask);
  shuffle_words<uint16_t>(values, sources, mask);
}

__thread GangFiber* running_gang;

void end_gang() { current_block->gangs.end_running(); }

bool GangRing::fits(const Grid& grid) {
  const GangVersion& version = grid.kernel.gangs;
  return version.run && grid.configuration.block.x % version.width == 0 &&
         grid.configuration.grid.x <= kLongestGangGrid && !grid.shuffle();
}

void GangRing::run(const GangVersion& version, Stacks& stacks) {
  if (!version.has_barriers) return version.run();
  const unsigned count = blockDim.x / version.width * blockDim.y * blockDim.z;
  if (!stacks.reserve(count + 1)) {
    raise_fault(Status::launch_out_of_resources, "The system has no room for the threads' stacks.");
  }
  GangFiber* fiber = fibers_;
  for (unsigned z = 0; z < blockDim.z; ++z) {
    for (unsigned y = 0; y < blockDim.y; ++y) {
      for (unsigned x = 0; x < blockDim.x; x += version.width, ++fiber) {
        *fiber = {{}, fiber + 1, fiber - 1, {x, y, z}};
        stacks.prepare(fiber->context, fiber - fibers_, version.run);
      }
    }
  }
  fibers_->previous = fiber - 1;
  fibers_->previous->next = running_gang = fibers_;
  stacks.adopt(caller_, count);
  switch_context({&caller_, &running_gang->context});
}

void GangRing::end_running() {
  GangFiber* const ended = running_gang;
  ended->previous->next = running_gang = ended->next;
  running_gang->previous = ended->previous;
  switch_context({&ended->context, running_gang == ended ? &caller_ : &running_gang->context});
  __builtin_unreachable();
}

}  // namespace nvcc_plugin::engine
