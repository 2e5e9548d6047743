#include "poison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <iterator>

namespace nvcc_plugin::checks {
namespace {

template <class Value>
Value last_of(engine::Span bytes) {
  Value value;
  memcpy(&value, bytes.end() - sizeof value, sizeof value);
  return value;
}

}  // namespace

void PoisonTrail::note_neighbours(engine::Span array) {
  for (; array.size >= sizeof kPoisonWord; array.size -= sizeof kPoisonWord) {
    total_ += last_of<uint32_t>(array);
    if (last_of<uint32_t>(array) == kPoisonWord) continue;
    integer_sum_ += llabs(last_of<int32_t>(array));
    if (const float real = fabsf(last_of<float>(array)); real < INFINITY)
      largest_real_ = std::max(largest_real_, real);
  }
}

// A sum of a few poisoned terms and of real ones, where that is unlikely to come about by chance.
bool PoisonTrail::is_in_integer(uint32_t word) const {
  constexpr long long kLeastReach = 1 << 12, kMostValuesMatched = 1 << 25;
  if (word == total_ && llabs(int32_t(word)) > kMostValuesMatched) return true;
  const long long reach = std::max(integer_sum_, kLeastReach);
  for (long long terms = 1; terms <= reads_ && terms * reach <= kMostValuesMatched; ++terms) {
    if (llabs(int32_t(word - uint32_t(terms) * kPoisonWord)) <= reach) return true;
  }
  return false;
}

// This also covers the upper half of a double.
bool PoisonTrail::is_in_real(float value) const {
  constexpr float kSentinels[] = {1e15F, 1e18F, 1e20F, 1e30F, 1e37F, 1e38F};
  const bool is_sentinel = value >= 3e38F || std::count(kSentinels, std::end(kSentinels), value);
  return value >= 1e13F && largest_real_ < 1e9F && !is_sentinel;
}

bool PoisonTrail::shows_in(engine::Span stored, bool is_integer) const {
  if (stored.size < sizeof kPoisonWord) return false;
  return is_integer ? is_in_integer(last_of<uint32_t>(stored))
                    : is_in_real(fabsf(last_of<float>(stored)));
}

}  // namespace nvcc_plugin::checks
