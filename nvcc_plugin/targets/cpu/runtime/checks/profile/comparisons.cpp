// The functions that code compiled with -fsanitize-coverage=trace-cmp calls.
//
// A basic block is known by its first line. A comparison counts as the start of another, so that
// the last step before a branch lies on the branch's own line.
#include "checks/access.h"
#include "engine/observer.h"

#define NVCC_PLUGIN_COMPARISON(name, First, Second)                                                \
  extern "C" __attribute__((flatten)) void __sanitizer_cov_trace_##name(First, Second) {           \
    if (!nvcc_plugin::engine::block_observer) return;                                              \
    nvcc_plugin::checks::on_basic_block(reinterpret_cast<uintptr_t>(__builtin_return_address(0))); \
  }

NVCC_PLUGIN_COMPARISON(cmp1, uint8_t, uint8_t)
NVCC_PLUGIN_COMPARISON(cmp2, uint16_t, uint16_t)
NVCC_PLUGIN_COMPARISON(cmp4, uint32_t, uint32_t)
NVCC_PLUGIN_COMPARISON(cmp8, uint64_t, uint64_t)
NVCC_PLUGIN_COMPARISON(const_cmp1, uint8_t, uint8_t)
NVCC_PLUGIN_COMPARISON(const_cmp2, uint16_t, uint16_t)
NVCC_PLUGIN_COMPARISON(const_cmp4, uint32_t, uint32_t)
NVCC_PLUGIN_COMPARISON(const_cmp8, uint64_t, uint64_t)
NVCC_PLUGIN_COMPARISON(cmpf, float, float)
NVCC_PLUGIN_COMPARISON(cmpd, double, double)
NVCC_PLUGIN_COMPARISON(switch, uint64_t, void*)
