// Follows each thread's branches and comparisons, through what -fsanitize-coverage calls.
//
// A thread can drop a value without a branch, but not without a comparison.
#include <string.h>

#include <type_traits>

#include "budget.h"
#include "checks/access.h"
#include "engine/observer.h"
#include "guards.h"
#include "per_thread.h"
#include "unwritten.h"

namespace nvcc_plugin::checks {
namespace {

// The compiler does not say which test it makes, so this tells apart the outcomes of any.
template <class Value>
unsigned outcome_of(Value first, Value second) {
  const unsigned order = (first < second) + 2 * (first == second);
  if constexpr (std::is_integral_v<Value>) {
    return order + 4 * (std::make_signed_t<Value>(first ^ second) < 0);
  }
  return order;
}

template <class Value>
uint64_t bits_of(Value value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

template <bool IsFirstConstant, class Value>
__attribute__((noinline)) void show_comparison(Value first, Value second, uint32_t outcomes_before,
                                               void* code) {
  if constexpr (std::is_integral_v<Value> && sizeof(Value) >= sizeof(int)) {
    using Signed = std::make_signed_t<Value>;
    if (guards::is_following_tests)
      guards::note_test(Signed(first), Signed(second), IsFirstConstant, uintptr_t(code));
  }
  if (!unwritten::is_following_values) return;
  unwritten::note_comparison(
      {state_of<Path>().branches, outcomes_before, 0},
      {bits_of(first), bits_of(second), IsFirstConstant, std::is_floating_point_v<Value>,
       std::is_floating_point_v<Value> ? double(second) : 0});
}

template <bool IsFirstConstant, class Value>
NVCC_PLUGIN_ALWAYS_INLINE void compare(Value first, Value second) {
  if (is_rare(!engine::block_observer)) return;
  Path& path = state_of<Path>();
  const uint32_t outcomes = path.outcomes;
  path.outcomes = outcomes * 33 + outcome_of(first, second) + 1;
  ++path.comparisons;
  ++work_done.steps;
  if (is_rare(guards::is_following_tests | unwritten::is_following_values))
    show_comparison<IsFirstConstant>(first, second, outcomes, __builtin_return_address(0));
}

}  // namespace

__attribute__((flatten)) void on_basic_block(uintptr_t code) {
  ++work_done.steps;
  state_of<Path>().branches += code * code;
}

// targets/cpu/callbacks.py puts each __nvcc_plugin_block_ function in for two callbacks.
#define NVCC_PLUGIN_AFTER_BLOCK(Result, name, parameters, call)                      \
  extern "C" __attribute__((flatten)) Result __nvcc_plugin_block_##name parameters { \
    const auto code = reinterpret_cast<uintptr_t>(__builtin_return_address(0));      \
    if (!is_rare(!engine::block_observer)) on_basic_block(code);                     \
    return call;                                                                     \
  }

NVCC_PLUGIN_AFTER_BLOCK(void, read4, (const char* at), (on_plain_access<4, false>(at, code)))
NVCC_PLUGIN_AFTER_BLOCK(void, write4, (const char* at), (on_plain_access<4, true>(at, code)))
NVCC_PLUGIN_AFTER_BLOCK(const void*, next_observed_thread, (), engine::next_observed_thread())

#define NVCC_PLUGIN_COMPARISON(name, Value, is_first_constant)              \
  extern "C" void __sanitizer_cov_trace_##name(Value first, Value second) { \
    compare<is_first_constant>(first, second);                              \
  }                                                                         \
  NVCC_PLUGIN_AFTER_BLOCK(void, name, (Value first, Value second),          \
                          compare<is_first_constant>(first, second))

#define NVCC_PLUGIN_COMPARISONS(size, Value)      \
  NVCC_PLUGIN_COMPARISON(cmp##size, Value, false) \
  NVCC_PLUGIN_COMPARISON(const_cmp##size, Value, true)

NVCC_PLUGIN_COMPARISONS(1, uint8_t)
NVCC_PLUGIN_COMPARISONS(2, uint16_t)
NVCC_PLUGIN_COMPARISONS(4, uint32_t)
NVCC_PLUGIN_COMPARISONS(8, uint64_t)
NVCC_PLUGIN_COMPARISON(cmpf, float, false)
NVCC_PLUGIN_COMPARISON(cmpd, double, false)

// A switch's outcome shows in the branch that it takes.
extern "C" void __sanitizer_cov_trace_switch(uint64_t, void*) {
  if (!engine::block_observer) return;
  ++state_of<Path>().comparisons;
  ++work_done.steps;
  if (unwritten::is_following_values) unwritten::note_switch();
}

}  // namespace nvcc_plugin::checks
