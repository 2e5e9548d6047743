"""`make gpu-check` begins with these: our build of a cell must print what plain nvcc's does."""

import pytest
from support.programs import VECTOR_ADD, VECTOR_ADD_OUTPUT

pytestmark = [pytest.mark.gpu, pytest.mark.both_ways]

REDUCTION = r"""#include <cstdio>
template <int kThreads> __global__ void sum(const float* in, float* total, int n) {
  __shared__ float part[kThreads];
  part[threadIdx.x] = 0;
  for (int i = threadIdx.x; i < n; i += kThreads) part[threadIdx.x] += in[i];
  for (int half = kThreads / 2; half; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
  }
  if (threadIdx.x == 0) *total = part[0], printf("on the device: %g\n", *total);
}
int main() {
  float ones[1000], total = 0, *in;
  for (float& each : ones) each = 1;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc(&in, sizeof ones + sizeof total);
  cudaMemcpyAsync(in, ones, sizeof ones, cudaMemcpyHostToDevice, stream);
  sum<256><<<1, 256, 0, stream>>>(in, in + 1000, 1000);
  cudaStreamSynchronize(stream);
  cudaMemcpy(&total, in + 1000, sizeof total, cudaMemcpyDeviceToHost);
  printf("on the host: %g\n", total);
}
"""
THRUST = r"""#include <thrust/device_vector.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <iostream>
int main() {
  thrust::device_vector<int> values(1000);
  thrust::sequence(values.begin(), values.end(), 1000, -1);
  thrust::sort(values.begin(), values.end());
  std::cout << values[0] << ' ' << thrust::reduce(values.begin(), values.end()) << '\n';
}
"""


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (VECTOR_ADD, VECTOR_ADD_OUTPUT),
        (REDUCTION, "on the device: 1000\non the host: 1000\n"),
        (THRUST, "1 500500\n"),
    ],
    ids=["vector add", "reduction", "Thrust"],
)
def test_a_cell_prints_the_same_built_both_ways(notebook, source, expected):
    ours, plain = (notebook.ok(f"%%cuda --target gpu {way}\n{source}") for way in ("", "--plain"))
    assert ours.text == plain.text and ours.stdout == expected
