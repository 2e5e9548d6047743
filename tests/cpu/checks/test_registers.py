"""Where nvcc has judged a cell, a block whose registers would not fit on a GPU is refused."""

import pytest
from support.tools import need

PROGRAM = r"""
#include <cstdio>
#include <cstdlib>
template <int Count> __device__ __forceinline__ void churn(float* data, int rounds) {
  float kept[Count];
#pragma unroll
  for (int i = 0; i < Count; ++i) kept[i] = data[i * blockDim.x + threadIdx.x];
  while (rounds--) {
#pragma unroll
    for (int i = 0; i < Count; ++i) kept[i] += kept[(i + 1) % Count] * kept[(i + 7) % Count];
  }
#pragma unroll
  for (int i = 0; i < Count; ++i) data[i * blockDim.x + threadIdx.x] = kept[i];
}
template <int Count> __global__ void generic(float* data, int n) { churn<Count>(data, n); }
static __global__ void hidden(float* data, int n) { churn<80>(data, n); }
extern "C" __global__ void unmangled(float* data, int n) { churn<80>(data, n); }
__global__ void __launch_bounds__(1024) bounded(float* data, int n) { churn<80>(data, n); }
int main() {
  float* data;
  cudaMallocManaged(&data, 80 * 1024 * sizeof(float));
  void (*kernels[])(float*, int) = {generic<80>, hidden, unmangled, bounded, generic<8>};
  for (auto kernel : kernels) {
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, kernel);
    kernel<<<1, 1024>>>(data, 1);
    printf("%d,", cudaGetLastError());
    kernel<<<1, attributes.maxThreadsPerBlock>>>(data, 1);
    printf("%d ", cudaGetLastError());
  }
  return cudaDeviceSynchronize();
}
"""


@pytest.mark.slow
@pytest.mark.parametrize("target", ["auto", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_only_a_block_that_fits_is_launched(notebook, target):
    need("nvcc")
    cell = notebook.ok(f"%%cuda --target {target}{PROGRAM}")
    assert "701,0 701,0 701,0 0,0 0,0" in cell.stdout
    assert "ptxas" not in cell.text
