#pragma once

#include <mma.h>
#include <cub/cub.cuh>

#include "../cases.h"

enum class Spread { none, by_barrier, by_shuffle };

template <class Reduce, Spread How>
__global__ void normalise(float* x, int count) {
  __shared__ typename Reduce::TempStorage space;
  __shared__ float total;
  float sum = Reduce(space).Sum(x[threadIdx.x] + 1);  // found by every_*: undefined result of a reduction | thread 0
  if (How == Spread::by_shuffle) sum = __shfl_sync(~0U, sum, 0);
  if (How == Spread::by_barrier) {
    if (threadIdx.x == 0) total = sum;
    __syncthreads();
    sum = total;
  }
  if (threadIdx.x < count) x[threadIdx.x] /= sum;
}

using OfBlock = cub::BlockReduce<float, 64>;
using OfWarp = cub::WarpReduce<float>;

__global__ void multiply(const half* factors, float* product, bool is_filled) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sums[2];
  fill_fragment(sums[is_filled], 0);
  load_matrix_sync(left, factors, 16), load_matrix_sync(right, factors, 16);
  mma_sync(sums[1], left, right, sums[1]);  // found by unfilled: uninitialised read | fill_fragment
  store_matrix_sync(product, sums[1], 16, mem_row_major);
}
