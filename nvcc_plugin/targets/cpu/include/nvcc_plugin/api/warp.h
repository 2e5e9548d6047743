// The warp intrinsics: shuffles, votes, matches and reductions.
#pragma once

#include "nvcc_plugin/api/builtin.h"
#include "nvcc_plugin/engine/sync.h"

namespace nvcc_plugin::api {

template <class Value>
NVCC_PLUGIN_ALWAYS_INLINE const engine::Exchange& exchange(unsigned mask, Value value) {
  unsigned long long word = 0;
  __builtin_memcpy(&word, &value, sizeof value);
  return engine::exchange(mask, word);
}

// A lane that takes no part gives an undefined value on a GPU, and zero here.
template <class Value>
NVCC_PLUGIN_ALWAYS_INLINE Value shuffle(unsigned mask, Value value, unsigned source) {
#ifdef NVCC_PLUGIN_OBSERVED
  engine::observe_shuffle(source);
#endif
  const engine::Exchange& all = exchange(mask, value);
  // With no branch, which the checks would take for the program's own test of the lane.
  // In 64 bits, the checks' test of the shift comes out the same for every lane.
  const unsigned long long word = all.values[source] & -(1ULL * all.lanes >> source & 1);
  __builtin_memcpy(static_cast<void*>(&value), &word, sizeof value);
  return value;
}

// The lane that each kind of shuffle reads, in a warp cut into segments of `width` lanes.
inline unsigned indexed_lane(unsigned lane, unsigned index, unsigned width = 32) {
  return (lane & -width) | (index & (width - 1) & 31);
}

inline unsigned lower_lane(unsigned lane, unsigned delta, unsigned width = 32) {
  return (delta & 31) <= (lane & (width - 1)) ? lane - (delta & 31) : lane;
}

// A lane may read from an earlier segment, but never from a later one.
inline unsigned unless_past_segment(unsigned lane, unsigned source, unsigned width) {
  return source <= ((lane | (width - 1)) & 31) ? source : lane;
}

inline unsigned higher_lane(unsigned lane, unsigned delta, unsigned width = 32) {
  return unless_past_segment(lane, lane + (delta & 31), width);
}

inline unsigned flipped_lane(unsigned lane, unsigned bits, unsigned width = 32) {
  return unless_past_segment(lane, lane ^ (bits & 31), width);
}

inline unsigned lanes_holding(const engine::Exchange& all, unsigned long long word) {
  unsigned lanes = 0;
  for (unsigned lane = 0; lane < 32; ++lane) lanes |= unsigned(all.values[lane] == word) << lane;
  return lanes & all.lanes;
}

template <class Value>
NVCC_PLUGIN_ALWAYS_INLINE unsigned match_any(unsigned mask, Value value) {
  const engine::Exchange& all = exchange(mask, value);
  return lanes_holding(all, all.values[engine::lane()]);
}

template <class Value>
NVCC_PLUGIN_ALWAYS_INLINE bool all_match(unsigned mask, Value value) {
  const engine::Exchange& all = exchange(mask, value);
  return lanes_holding(all, all.values[engine::lane()]) == all.lanes;
}

}  // namespace nvcc_plugin::api

NVCC_PLUGIN_BUILTIN void __syncwarp(unsigned mask = 0xffffffff) {
  nvcc_plugin::engine::exchange(mask, 0);
}
NVCC_PLUGIN_BUILTIN unsigned __activemask(unsigned site = __builtin_LINE()) {
  return nvcc_plugin::engine::active_mask(site);
}
NVCC_PLUGIN_BUILTIN unsigned __ballot_sync(unsigned mask, int predicate) {
  return nvcc_plugin::api::lanes_holding(nvcc_plugin::engine::exchange(mask, predicate != 0), 1);
}
NVCC_PLUGIN_BUILTIN int __any_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
NVCC_PLUGIN_BUILTIN int __all_sync(unsigned mask, int predicate) {
  return __ballot_sync(mask, !predicate) == 0;
}
NVCC_PLUGIN_BUILTIN int __uni_sync(unsigned mask, int predicate) {
  return nvcc_plugin::api::all_match(mask, predicate != 0);
}

#define NVCC_PLUGIN_SHUFFLE(name, Type, Operand, source)                                      \
  NVCC_PLUGIN_BUILTIN Type name(unsigned mask, Type value, Operand operand, int width = 32) { \
    return nvcc_plugin::api::shuffle(                                                         \
        mask, value, nvcc_plugin::api::source(nvcc_plugin::engine::lane(), operand, width));  \
  }

#define NVCC_PLUGIN_SHUFFLES(Type)                                   \
  NVCC_PLUGIN_SHUFFLE(__shfl_sync, Type, int, indexed_lane)          \
  NVCC_PLUGIN_SHUFFLE(__shfl_up_sync, Type, unsigned, lower_lane)    \
  NVCC_PLUGIN_SHUFFLE(__shfl_down_sync, Type, unsigned, higher_lane) \
  NVCC_PLUGIN_SHUFFLE(__shfl_xor_sync, Type, int, flipped_lane)

#define NVCC_PLUGIN_EXCHANGES(Type)                                                        \
  NVCC_PLUGIN_SHUFFLES(Type)                                                               \
  NVCC_PLUGIN_BUILTIN unsigned __match_any_sync(unsigned mask, Type value) {               \
    return nvcc_plugin::api::match_any(mask, value);                                       \
  }                                                                                        \
  NVCC_PLUGIN_BUILTIN unsigned __match_all_sync(unsigned mask, Type value, int* matched) { \
    *matched = nvcc_plugin::api::all_match(mask, value);                                   \
    return *matched ? mask : 0;                                                            \
  }

#define NVCC_PLUGIN_REDUCTION(name, Type, formula)                                      \
  NVCC_PLUGIN_BUILTIN Type name(unsigned mask, Type value) {                            \
    const nvcc_plugin::engine::Exchange& all = nvcc_plugin::api::exchange(mask, value); \
    for (unsigned others = all.lanes & ~(1u << nvcc_plugin::engine::lane()); others;    \
         others &= others - 1) {                                                        \
      const Type other = Type(all.values[__builtin_ctz(others)]);                       \
      value = Type(formula);                                                            \
    }                                                                                   \
    return value;                                                                       \
  }

NVCC_PLUGIN_EXCHANGES(int)
NVCC_PLUGIN_EXCHANGES(unsigned)
NVCC_PLUGIN_EXCHANGES(long)
NVCC_PLUGIN_EXCHANGES(unsigned long)
NVCC_PLUGIN_EXCHANGES(long long)
NVCC_PLUGIN_EXCHANGES(unsigned long long)
NVCC_PLUGIN_EXCHANGES(float)
NVCC_PLUGIN_EXCHANGES(double)
NVCC_PLUGIN_REDUCTION(__reduce_add_sync, int, 0u + value + other)
NVCC_PLUGIN_REDUCTION(__reduce_min_sync, int, other < value ? other : value)
NVCC_PLUGIN_REDUCTION(__reduce_max_sync, int, other > value ? other : value)
NVCC_PLUGIN_REDUCTION(__reduce_add_sync, unsigned, value + other)
NVCC_PLUGIN_REDUCTION(__reduce_min_sync, unsigned, other < value ? other : value)
NVCC_PLUGIN_REDUCTION(__reduce_max_sync, unsigned, other > value ? other : value)
NVCC_PLUGIN_REDUCTION(__reduce_and_sync, unsigned, value& other)
NVCC_PLUGIN_REDUCTION(__reduce_or_sync, unsigned, value | other)
NVCC_PLUGIN_REDUCTION(__reduce_xor_sync, unsigned, value ^ other)

#undef NVCC_PLUGIN_REDUCTION
#undef NVCC_PLUGIN_EXCHANGES
