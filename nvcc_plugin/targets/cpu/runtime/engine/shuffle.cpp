#include "shuffle.h"

#include <stdlib.h>

#include <utility>

namespace nvcc_plugin::engine {
namespace {

// The finishing step of SplitMix64.
uint64_t scrambled(uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

Vector<unsigned> permutation(unsigned count, uint64_t draw) {
  Vector<unsigned> order(count);
  for (unsigned index = 0; index < count; ++index) {
    order[index] = index;
    std::swap(order[index], order[scrambled(draw + index) % (index + 1)]);
  }
  return order;
}

}  // namespace

Shuffle::Shuffle(unsigned long long blocks, unsigned resident) : blocks_(blocks) {
  static const char* const seed = getenv("NVCC_PLUGIN_SHUFFLE");
  static uint64_t launches;
  if (!(is_on_ = seed && resident)) return;
  const uint64_t launch = __atomic_add_fetch(&launches, 1, __ATOMIC_RELAXED);
  draw_ = scrambled(scrambled(strtoull(seed, nullptr, 10)) + launch);
  whole_wave_ = permutation(blocks < resident ? blocks : resident, scrambled(draw_));
  last_wave_ = permutation(blocks % whole_wave_.size(), scrambled(draw_ + 1));
}

unsigned long long Shuffle::block_at(unsigned long long turn) const {
  if (!is_on_) return turn;
  const unsigned place = turn % whole_wave_.size();
  const bool is_last = turn + last_wave_.size() >= blocks_;
  return turn - place + (is_last ? last_wave_ : whole_wave_)[place];
}

Vector<unsigned> Shuffle::warps_at(unsigned long long turn, unsigned count) const {
  return permutation(count, scrambled(draw_ + 2 + turn));
}

}  // namespace nvcc_plugin::engine
