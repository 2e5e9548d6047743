// CUDA's qualifiers and built-in variables.
#pragma once

#include <vector_types.h>

#include "fiber.h"

#ifdef __CUDACC__
// These stay in the preprocessed text, where the source rewriter finds and removes them.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#define __launch_bounds__(...) __launch_bounds__(__VA_ARGS__)
// libstdc++ writes __attribute__((__noinline__)), so this one cannot expand to an attribute.
#define __noinline__ __noinline__
#else
// A .cpp file may share a header with a .cu file.
#define __global__
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#endif

#define __forceinline__ inline
#define __inline_hint__ inline
#define __grid_constant__
#define __maxnreg__(count)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

// Each OS thread runs one block at a time, and sets threadIdx as it moves among its threads.
extern NVCC_PLUGIN_PER_WORKER uint3 threadIdx;

// No kernel sees these change, so it need not read them again after each store. GCC
// trusts `const` only on a type with no constructor, hence no dim3.
#ifndef NVCC_PLUGIN_BLOCK_CONSTANT
#define NVCC_PLUGIN_BLOCK_CONSTANT const
#endif
extern NVCC_PLUGIN_PER_WORKER NVCC_PLUGIN_BLOCK_CONSTANT uint3 blockIdx;
extern NVCC_PLUGIN_PER_WORKER NVCC_PLUGIN_BLOCK_CONSTANT uint3 blockDim;
extern NVCC_PLUGIN_PER_WORKER NVCC_PLUGIN_BLOCK_CONSTANT uint3 gridDim;

constexpr int warpSize = 32;

namespace nvcc_plugin::engine {

extern NVCC_PLUGIN_PER_WORKER bool running_kernel;

// Whether the caller is a thread of a kernel.
inline bool on_device() { return running_kernel; }

// A loop that calls this is not vectorised. rewrite/sums.py says why.
NVCC_PLUGIN_ALWAYS_INLINE void opaque_step() { __asm__ __volatile__(""); }
NVCC_PLUGIN_ALWAYS_INLINE constexpr void stay_scalar() {
  if (!__builtin_is_constant_evaluated()) opaque_step();
}

inline unsigned thread_rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

inline unsigned lane() { return block_has_fibers ? running_fiber->lane : thread_rank() % warpSize; }

}  // namespace nvcc_plugin::engine
