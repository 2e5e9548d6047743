// A GPU may let each case pass. "found" marks the line that must be named.
#include "cases.h"

__device__ int table[4], after_table[4];
__constant__ constexpr int weights[3] = {1, 2, 1};

__global__ void increment(int* total) { *total += 1; }  // found by lost_updates: global-memory race

__global__ void rotate(int* values) {
  __shared__ int staged[32];
  staged[threadIdx.x] = threadIdx.x;
  values[threadIdx.x] = staged[(threadIdx.x + 1) % 32];  // found by in_step: shared-memory race
}

__global__ void keep_largest(int* values) {
  for (int step = 1, busy = blockDim.x; busy > 0; step *= 2, busy /= 2) {
    int* pair = values + 2 * step * threadIdx.x;
    if (threadIdx.x < busy && pair[step] > *pair) *pair = pair[step];  // found by in_step_after_branch: global-memory race
  }
}

__global__ void sign(int* author) { *author = threadIdx.x; }  // found by one_store: global-memory race

__global__ void fill(int* values) {
  values[blockIdx.x * blockDim.x + threadIdx.x] = 1;  // found by overrun_*: out-of-bounds write
}

__global__ void stride(int* values, int step, int*) {
  values[int(threadIdx.x) * step] = 1;  // found by far_*: out-of-bounds write
}

__global__ void clear(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

__global__ void look_up(int* out, int index) {
  *out = table[index] + after_table[index];  // found by past_variable: out-of-bounds read
}

__global__ void weigh(int* out, int index) {
  static_assert(weights[1] == 2);
  *out = 2 * weights[index];  // found by past_constant: out-of-bounds read
}

__global__ void exchange(int* values) {
  __shared__ union {
    int wholes[64];
    float reals[64];
  };
  wholes[threadIdx.x] = 1;
  values[threadIdx.x] = wholes[threadIdx.x ^ 1];  // found by union_race: shared-memory race
}

__global__ void accumulate(int* total) { atomicAdd(total, 1); }  // found by uncleared: uninitialised read

__global__ void sum(int* out) {
  int value = 1;
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_down_sync(~0U, value, distance);  // found by partial_*: shuffle from an absent lane
  }
  if (threadIdx.x == 0) *out = value;
}

__global__ void broadcast(int* out) {
  out[threadIdx.x] = __shfl_sync(~0U, 1, 31);  // found by absent_source: shuffle from an absent lane
}

__global__ void sum_wrongly_selected(int* out) {
  int value = 1;
  for (int distance = 16; distance > 0; distance /= 2) {
    const int other = __shfl_down_sync(~0U, value, distance);  // found by wrong_selection: shuffle from an absent lane
    value += threadIdx.x + distance < 32 ? other : 0;
  }
  if (threadIdx.x == 0) printf("sum %d\n", value);
}

__global__ void sum_partly_staged(int count, int* out) {
  __shared__ int staged[64];
  if (threadIdx.x < count) staged[threadIdx.x] = 1;
  for (int distance = 32; distance > 0; distance /= 2) {
    __syncthreads();
    if (threadIdx.x < distance)
      staged[threadIdx.x] += staged[threadIdx.x + distance];  // found by tail_of_tile: uninitialised read
  }
  if (threadIdx.x == 0) *out = staged[0];
}

__global__ void sum_all(const int* values, int count, int* out) {
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += values[i];  // found by sum_past_the_copy: uninitialised read
  *out = sum;
}

__global__ void dot(int count, int* out) {
  __shared__ int left[32], right[32];
  if (threadIdx.x < count) left[threadIdx.x] = right[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = left[threadIdx.x] * right[threadIdx.x];  // found by product_of_unwritten: uninitialised read
}

__global__ void count_between(const int* values, int low, int high, int* count) {
  const int value = values[threadIdx.x];  // found by search_*: uninitialised read
  if (value > low && value < high) atomicAdd(count, 1);
}

#define EIGHT(x) x, x, x, x, x, x, x, x
__global__ void print_wide() {
  const char* format = "%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d\n";
  printf(format, EIGHT(1), EIGHT(2), EIGHT(3), EIGHT(4), 5);  // found by wide_printf: too many arguments to printf
}

__global__ void print_long() { printf("%s", ""); }  // found by long_printf: printf buffer overflow

CASE(lost_updates) {
  int* total = managed(1);
  increment<<<1, 32>>>(total);
  cudaDeviceSynchronize();
  REQUIRE(*total == 1);
}

CASE(in_step) {
  int* values = managed(32);
  rotate<<<1, 32>>>(values);
  cudaDeviceSynchronize();
  REQUIRE(values[0] == 1 && values[31] == 0);
}

// Lanes with nothing to store in a turn must wait for those that have.
CASE(in_step_after_branch) {
  int* values = managed(64);
  for (int largest = 0; largest < 64; ++largest) {
    for (int i = 0; i < 64; ++i) values[i] = i == largest ? 64 : i * 37 % 64;
    keep_largest<<<1, 32>>>(values);
    cudaDeviceSynchronize();
    REQUIRE(values[0] == 64);
  }
}

CASE(one_store) { sign<<<1, 32>>>(on_device(1)); }

CASE(overrun_towards_neighbour) {
  int* values = on_device(128);
  on_device(128);
  fill<<<1, 129>>>(values);
}

CASE(overrun_at_end_of_large_launch) { fill<<<4000, 256>>>(on_device(4000 * 256 - 7)); }

CASE(overrun_after_large_launch) {
  clear<<<4000, 256>>>(on_device(4000 * 256));
  fill<<<1, 32>>>(on_device(31));
}

CASE(overrun_after_99000_accesses) {
  int* values = on_device(1000);
  for (int round = 0; round < 99; ++round) fill<<<1, 1000>>>(values);
  fill<<<1, 1000>>>(values + 1);
}

CASE(far_past_first_of_two) {
  int* values = on_device(120);
  stride<<<1, 2>>>(values, 250, on_device(7));
}

CASE(far_before_second_of_two) {
  on_device(7);
  stride<<<1, 2>>>(on_device(120), -100, nullptr);
}

CASE(past_variable) { look_up<<<1, 1>>>(on_device(1), 4); }

CASE(uncleared) {
  int* total;
  cudaMalloc(&total, sizeof *total);
  accumulate<<<1, 32>>>(total);
}

CASE(partial_warp) { sum<<<1, 20>>>(on_device(1)); }
CASE(partial_by_one) { sum<<<1, 31>>>(on_device(1)); }
CASE(partial_half_warp) { sum<<<1, 16>>>(on_device(1)); }
CASE(absent_source) { broadcast<<<1, 8>>>(on_device(8)); }
CASE(wrong_selection) { sum_wrongly_selected<<<1, 20>>>(on_device(1)); }
CASE(tail_of_tile) { sum_partly_staged<<<1, 64>>>(50, on_device(1)); }
CASE(wide_printf) { print_wide<<<1, 1>>>(); }
CASE(long_printf) { print_long<<<300, 256>>>(); }

CASE(short_destination) {
  void* host = malloc(100);
  cudaMemcpy(host, on_device(100), 400, cudaMemcpyDeviceToHost);  // found: copy past the end of a host buffer
}

CASE(short_large_source) {
  void* host = calloc(1 << 20, 1);
  cudaMemcpy(on_device(1 << 20), host, 4 << 20, cudaMemcpyHostToDevice);  // found: copy past the end of a host buffer
}

CASE(short_array_from_new) {
  int* host = new int[25];
  cudaMemcpy(host, on_device(26), 104, cudaMemcpyDeviceToHost);  // found: copy past the end of a host buffer
}

CASE(past_constant) { weigh<<<1, 1>>>(on_device(1), 3); }
CASE(union_race) { exchange<<<1, 64>>>(on_device(64)); }
CASE(product_of_unwritten) { dot<<<1, 32>>>(20, on_device(32)); }

CASE(sum_past_the_copy) {
  int* values;
  cudaMalloc(&values, 128);
  cudaMemset(values, 0, 32);
  sum_all<<<1, 1>>>(values, 32, on_device(1));
}

CASE(search_of_input_never_copied) {
  int* values;
  cudaMalloc(&values, 128);
  count_between<<<1, 32>>>(values, 4, 6, on_device(1));
}

CASE(search_for_negatives_past_the_copy) {
  int* values;
  cudaMalloc(&values, 128);
  cudaMemset(values, 0, 32);
  count_between<<<1, 32>>>(values, -2'000'000'000, -5, on_device(1));
}
