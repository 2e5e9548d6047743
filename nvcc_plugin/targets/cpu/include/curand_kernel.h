// cuRAND's device interface, written from its public manual.
#pragma once

#include "curand.h"

extern "C++" {

#include "nvcc_plugin/api/builtin.h"
#include "nvcc_plugin/libraries/distributions.h"
#include "nvcc_plugin/libraries/misuse.h"

namespace nvcc_plugin::random {

constexpr unsigned kSeeded = 0x5eeded;

template <class Bits>
struct State {
  NVCC_PLUGIN_ALWAYS_INLINE Bits& to_draw() {
    if (seal != kSeeded) engine::report_misuse("unseeded state"), seal = kSeeded;
    return bits;
  }

  // Normal numbers come in pairs, of which the second is kept for the next call.
  template <class Number>
  NVCC_PLUGIN_ALWAYS_INLINE Number normal() {
    const bool is_kept = spare_bytes == sizeof(Number);
    spare_bytes = is_kept ? 0 : sizeof(Number);
    if (is_kept) return spare;
    const Pair<Number> pair = normal_pair<Number>(to_draw());
    spare = pair.second;
    return pair.first;
  }

  Bits bits;
  unsigned seal;
  unsigned spare_bytes;
  double spare;
};

}  // namespace nvcc_plugin::random

struct curandStateXORWOW : nvcc_plugin::random::State<nvcc_plugin::random::Xorwow> {};
struct curandStatePhilox4_32_10 : nvcc_plugin::random::State<nvcc_plugin::random::Philox> {};
typedef curandStateXORWOW curandStateXORWOW_t, curandState_t, curandState;
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;

#define NVCC_PLUGIN_REALS(State, Real, suffix)                                                   \
  NVCC_PLUGIN_BUILTIN Real curand_uniform##suffix(State* state) {                                \
    return nvcc_plugin::random::uniform<Real>(state->to_draw());                                 \
  }                                                                                              \
  NVCC_PLUGIN_BUILTIN Real curand_normal##suffix(State* state) { return state->normal<Real>(); } \
  NVCC_PLUGIN_BUILTIN Real##2 curand_normal2##suffix(State* state) {                             \
    const auto pair = nvcc_plugin::random::normal_pair<Real>(state->to_draw());                  \
    return {pair.first, pair.second};                                                            \
  }                                                                                              \
  NVCC_PLUGIN_BUILTIN Real curand_log_normal##suffix(State* state, Real mean, Real deviation) {  \
    return exp(mean + deviation * state->normal<Real>());                                        \
  }                                                                                              \
  NVCC_PLUGIN_BUILTIN Real##2 curand_log_normal2##suffix(State* state, Real mean,                \
                                                         Real deviation) {                       \
    const Real##2 pair = curand_normal2##suffix(state);                                          \
    return {exp(mean + deviation * pair.x), exp(mean + deviation * pair.y)};                     \
  }

#define NVCC_PLUGIN_GENERATOR(State)                                                              \
  NVCC_PLUGIN_BUILTIN void curand_init(unsigned long long seed, unsigned long long subsequence,   \
                                       unsigned long long offset, State* state) {                 \
    *state = {                                                                                    \
        {nvcc_plugin::random::skipped(nvcc_plugin::random::seeded(decltype(state->bits){}, seed), \
                                      subsequence, offset),                                       \
         nvcc_plugin::random::kSeeded, 0, 0}};                                                    \
  }                                                                                               \
  NVCC_PLUGIN_BUILTIN void skipahead(unsigned long long numbers, State* state) {                  \
    state->bits = nvcc_plugin::random::skipped(state->bits, 0, numbers);                          \
  }                                                                                               \
  NVCC_PLUGIN_BUILTIN void skipahead_sequence(unsigned long long subsequences, State* state) {    \
    state->bits = nvcc_plugin::random::skipped(state->bits, subsequences, 0);                     \
  }                                                                                               \
  NVCC_PLUGIN_BUILTIN unsigned curand(State* state) { return state->to_draw().next(); }           \
  NVCC_PLUGIN_BUILTIN unsigned curand_poisson(State* state, double lambda) {                      \
    return nvcc_plugin::random::poisson(state->to_draw(), lambda);                                \
  }                                                                                               \
  NVCC_PLUGIN_REALS(State, float, )                                                               \
  NVCC_PLUGIN_REALS(State, double, _double)

NVCC_PLUGIN_GENERATOR(curandStateXORWOW)
NVCC_PLUGIN_GENERATOR(curandStatePhilox4_32_10)

// Only Philox gives four at once. The elements of a braced list are evaluated in order.
#define NVCC_PLUGIN_FOUR(call) {call, call, call, call}
#define NVCC_PLUGIN_FOURS(Real, suffix)                                                   \
  NVCC_PLUGIN_BUILTIN Real##4 curand_uniform4##suffix(curandStatePhilox4_32_10* state) {  \
    return NVCC_PLUGIN_FOUR(curand_uniform##suffix(state));                               \
  }                                                                                       \
  NVCC_PLUGIN_BUILTIN Real##4 curand_normal4##suffix(curandStatePhilox4_32_10* state) {   \
    return NVCC_PLUGIN_FOUR(curand_normal##suffix(state));                                \
  }                                                                                       \
  NVCC_PLUGIN_BUILTIN Real##4 curand_log_normal4##suffix(curandStatePhilox4_32_10* state, \
                                                         Real mean, Real deviation) {     \
    return NVCC_PLUGIN_FOUR(curand_log_normal##suffix(state, mean, deviation));           \
  }

NVCC_PLUGIN_FOURS(float, )
NVCC_PLUGIN_FOURS(double, _double)

NVCC_PLUGIN_BUILTIN uint4 curand4(curandStatePhilox4_32_10* state) {
  return NVCC_PLUGIN_FOUR(curand(state));
}
NVCC_PLUGIN_BUILTIN uint4 curand_poisson4(curandStatePhilox4_32_10* state, double lambda) {
  return NVCC_PLUGIN_FOUR(curand_poisson(state, lambda));
}
NVCC_PLUGIN_BUILTIN double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
  return {curand_uniform_double(state), curand_uniform_double(state)};
}

#undef NVCC_PLUGIN_FOURS
#undef NVCC_PLUGIN_FOUR
#undef NVCC_PLUGIN_GENERATOR
#undef NVCC_PLUGIN_REALS

}  // extern "C++"
