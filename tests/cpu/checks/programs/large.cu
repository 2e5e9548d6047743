// Bugs that show only late in a program, or at the edge of a grid. "found" marks the line to name.
#include "cases.h"

__global__ void churn(int* values) {
  int& own = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (int round = 0; round < 50; ++round) own += round;
}

// Makes about so many million accesses.
void spend(int millions) { churn<<<100 * millions, 100>>>(on_device(10'000 * millions)); }

__global__ void store(int* out, int count, dim3 wrong) {
  const bool is_wrong = blockIdx.x == wrong.x && blockIdx.y == wrong.y && threadIdx.x == 0;
  if (is_wrong) out[count] = 1;  // found by store_*: out-of-bounds write
}

__global__ void sum_then_store(const int* values, int rounds, int* out) {
  int sum = 0;
  for (int round = 0; round < rounds; ++round) sum += values[round % 8];
  out[threadIdx.x] = sum;  // found by end_of_a_long_block: out-of-bounds write
}

__global__ void swap_tiles(int* values, int tiles) {
  __shared__ int tile[64];
  for (int each = blockIdx.x; each < tiles; each += gridDim.x) {
    tile[threadIdx.x] = each;
    __syncthreads();
    values[each * 64 + threadIdx.x] = tile[63 - threadIdx.x];  // found by race_in_a_new_shape: shared-memory race
  }
}

CASE(store_in_any_block_within_the_budget) {
  int* out = on_device(8);
  store<<<dim3(9, 9), 32>>>(out, 0, {4, 4});
  spend(19);
  store<<<dim3(9, 9), 32>>>(out, 8, {4, 4});
}

CASE(store_in_the_first_block) { spend(22), store<<<5000, 32>>>(on_device(8), 8, {0, 0}); }
CASE(store_in_the_last_block) { spend(22), store<<<5000, 32>>>(on_device(8), 8, {4999, 0}); }
CASE(store_on_the_right_edge) { spend(22), store<<<dim3(40, 40), 32>>>(on_device(8), 8, {39, 17}); }
CASE(store_on_the_top_edge) { spend(22), store<<<dim3(40, 40), 32>>>(on_device(8), 8, {17, 0}); }

CASE(store_in_the_tenth_shape) {
  spend(22);
  for (unsigned blocks = 1; blocks <= 10; ++blocks) {
    store<<<100 * blocks, 32>>>(on_device(8), 8, {999, 0});
  }
}

CASE(end_of_a_long_block) {
  spend(22);
  sum_then_store<<<1, 32>>>(on_device(8), 20'000, on_device(31));
}

CASE(race_in_a_new_shape) {
  int* values = on_device(64 * 64);
  swap_tiles<<<64, 64>>>(values, 64);
  spend(22);
  swap_tiles<<<16, 64>>>(values, 64);
}
