"""`-p` charges a tile of wmma the sectors that it lies in, whichever way it is stored."""

import pytest

import nvcc_plugin

SOURCE = """#include <mma.h>
using namespace nvcuda::wmma;
constexpr int kStride = 64;
template <int m, int n, class Layout, layout_t order>
__global__ void product(const half* in, float* out) {
  fragment<matrix_a, m, n, 16, half, Layout> a;
  fragment<matrix_b, m, n, 16, half, Layout> b;
  fragment<accumulator, m, n, 16, float> sums;
  fill_fragment(sums, 0);
  load_matrix_sync(a, in, kStride);
  load_matrix_sync(b, in, kStride);
  mma_sync(sums, a, b, sums);
  store_matrix_sync(out, sums, kStride, order);
}
int main() {
  half* in;
  float* out;
  cudaMalloc(&in, 32 * kStride * sizeof(half));
  cudaMalloc(&out, 32 * kStride * sizeof(float));
  cudaMemset(in, 0, 32 * kStride * sizeof(half));
  product<16, 16, row_major, mem_row_major><<<1, 32>>>(in, out);
  product<16, 16, col_major, mem_col_major><<<1, 32>>>(in, out);
  product<8, 32, row_major, mem_col_major><<<1, 32>>>(in, out);
  product<32, 8, col_major, mem_row_major><<<1, 32>>>(in, out);
}"""


@pytest.mark.slow
def test_a_tile_costs_only_its_own_sectors(folder):
    kernels = nvcc_plugin.run(source=SOURCE, target="cpu", profile=True).profile.kernels
    assert sorted(each.global_load_sectors for each in kernels) == [32, 32, 40, 40]
    assert [each.global_store_sectors for each in kernels] == [32] * 4
