// Correct kernels that resemble wrong ones. None may raise a finding with no flag.
#include <initializer_list>
#include <new>

#include "cases.h"

struct Shape {
  __host__ __device__ virtual void clear(int* out) const { *out = 0; }
};

struct Lone : Shape {};

struct __attribute__((packed)) Packed {
  char tag;
  int value;
};

struct Link {
  int* host_only;
  int value;
};

using Step = int (*)(int);
__device__ int twice(int value) { return 2 * value; }
__device__ Step first_step = twice;

__global__ void build(Shape* shape) { new (shape) Shape; }
__global__ void use(const Shape* shape, int* out) { shape->clear(out), out[1] = *out + 1; }
__global__ void build_and_use(Lone* place, const Shape* same, int* out) {
  new (place) Lone;
  same->clear(out);
}

__global__ void apply(Step step, int* out) { *out = step(3) + (step == twice); }
__global__ void keep(Link link, Link* out) { *out = link; }
__global__ void unpack(const Packed* all, int* out) { out[threadIdx.x] = all[threadIdx.x].value; }

__global__ void copy_word(const char* bytes, int* out) { memcpy(out, bytes + 3, sizeof *out); }

__global__ void split(float* wholes, float* sines) {
  modff(0.5f, wholes);
  sincosf(*wholes, sines, sines + 1);
  sines[2] = sines[0];
}

__global__ void sum_half_warp(int* out) {
  int value = 1;
  for (int distance = 8; distance > 0; distance /= 2) value += __shfl_down_sync(0xffff, value, distance);
  if (threadIdx.x == 0) *out = value;
}

__global__ void sum_guarded(int* out) {
  int value = 1;
  for (int distance = 16; distance > 0; distance /= 2) {
    const int other = __shfl_down_sync(0xfffff, value, distance);
    if (threadIdx.x + distance < blockDim.x) value += other;
  }
  if (threadIdx.x == 0) *out = value;
}

__global__ void sum_selected(int* out) {
  int value = 1;
  float scaled = 1;
  for (int distance = 16; distance > 0; distance /= 2) {
    const int other = __shfl_down_sync(0xfffff, value, distance);
    value += threadIdx.x + distance < blockDim.x ? other : 0;
  }
  for (int distance = 1; distance < 32; distance *= 2) {
    const int other = __shfl_down_sync(0xfffff, int(scaled), distance);
    scaled += other * (threadIdx.x + distance < blockDim.x);
  }
  if (threadIdx.x == 0) out[blockIdx.x] = value + scaled, printf("sum %d\n", value);
}

__global__ void sum_staged(int count, int* out) {
  __shared__ int staged[128];
  if (threadIdx.x < count) staged[threadIdx.x] = 1;
  for (int distance = 32; distance > 0; distance /= 2) {
    __syncthreads();
    const int other = staged[threadIdx.x + distance];
    __syncthreads();
    if (threadIdx.x + distance < count) staged[threadIdx.x] += other;
  }
  if (threadIdx.x == 0) out[blockIdx.x] = staged[0];
}

struct Job {
  void (*done)(int*);
  int value;
};

void finish(int* value) { *value += 10; }

__global__ void hand_back(Job job, Job* jobs) {
  jobs[1] = job;
  jobs[2] = jobs[0];
  jobs[3].done = jobs[0].done;
  jobs[3].value = jobs[0].done != nullptr && jobs[0].done == job.done;
}

__global__ void sum_repeatedly(const int* value, int* out) {
  int sum = 0;
  for (int round = 0; round < 5000; ++round) sum += *value + 1;
  *out = sum;
}

struct Account {
  int* lock;
  int balance;
};

__global__ void deposit(Account* account) {
  while (atomicCAS(account->lock, 0, 1) != 0) continue;
  __threadfence();
  ++*(volatile int*)&account->balance;
  __threadfence();
  atomicExch(account->lock, 0);
}

__device__ const int primes[4] = {2, 3, 5, 7};

__global__ void last_prime(const int* given, Link link, const Link* stored, int* out) {
  *out = given[3] + link.host_only[3] + stored->host_only[3];
}

__global__ void sum_timed(long long* out) {
  const long long start = clock64();
  int value = 1;
  for (int distance = 16; distance > 0; distance /= 2) {
    const int other = __shfl_down_sync(0xfffff, value, distance);
    value += threadIdx.x + distance < blockDim.x ? other : 0;
  }
  if (threadIdx.x == 0) out[0] = value, out[1] = clock64() - start;
}

__global__ void fill(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = 0; }
__global__ void read_middle(const int* values, int* out) { *out = values[1 << 19] + 1; }

CASE(unchecked_blocks_initialise) {
  int *values, *out = managed(1);
  cudaMalloc(&values, sizeof(int) << 20);
  fill<<<4096, 256>>>(values);
  read_middle<<<1, 1>>>(values, out);
  cudaDeviceSynchronize();
  REQUIRE(*out == 1);
}

CASE(object_built_by_a_kernel) {
  Shape* shape = on_device<Shape>(1);
  int* out;
  cudaMalloc(&out, 8);
  build<<<1, 1>>>(shape);
  use<<<1, 1>>>(shape, out);
}

CASE(object_used_by_its_builder) {
  Lone* place = on_device<Lone>(1);
  build_and_use<<<1, 1>>>(place, place, on_device(1));
}

CASE(function_from_a_symbol) {
  Step step;
  int* out = managed(1);
  cudaMemcpyFromSymbol(&step, first_step, sizeof step);
  apply<<<1, 1>>>(step, out);
  cudaDeviceSynchronize();
  REQUIRE(*out == 7);
}

CASE(host_pointer_only_carried) {
  int own;
  Link* out = managed<Link>(1);
  keep<<<1, 1>>>({&own, 1}, out);
  cudaDeviceSynchronize();
  REQUIRE(out->host_only == &own);
}

__global__ void count_down(int* out, const int* offset, bool has_offset, const int** kept) {
  out[threadIdx.x] = -1 - int(threadIdx.x) / 2 + (has_offset ? *offset : 0);
  if (threadIdx.x == 0) *kept = offset;
}

// Pairs of small negative ints have the high bits of an address of the system's.
CASE(host_pointer_never_followed) {
  int offset = 7, *out = managed(64);
  const int** kept = managed<const int*>(1);
  count_down<<<1, 64>>>(out, &offset, false, kept);
  cudaDeviceSynchronize();
  for (int i = 0; i < 64; ++i) REQUIRE(out[i] == -1 - i / 2);
  REQUIRE(*kept == &offset);
}

__global__ void as_numbers(const int* data, void (*function)(int*), size_t* out) {
  out[0] = size_t(data) / 2, out[1] = size_t(function) / 2;
}

CASE(host_addresses_keep_their_values) {
  int own;
  size_t* out = managed<size_t>(2);
  as_numbers<<<1, 1>>>(&own, finish, out);
  cudaDeviceSynchronize();
  REQUIRE(out[0] == size_t(&own) / 2 && out[1] == size_t(finish) / 2);
}

__global__ void count_block(int* total) {
  if (threadIdx.x + threadIdx.y + threadIdx.z == 0) atomicAdd(total, 1);
}

CASE(blocks_of_each_shape_after_each_other) {
  const dim3 shapes[] = {{16, 16}, {256}, {1, 1, 64}, {1024}, {1, 1024}, {8, 8, 8}, {3}};
  int* total = managed(1);
  for (dim3 first : shapes) {
    for (dim3 second : shapes) count_block<<<2, first>>>(total), count_block<<<2, second>>>(total);
  }
  cudaDeviceSynchronize();
  REQUIRE(*total == 7 * 7 * 4);
}

CASE(odd_addresses) {
  unpack<<<1, 8>>>(on_device<Packed>(8), on_device(8));
  copy_word<<<1, 1>>>(on_device<char>(8), on_device(1));
}

CASE(library_writes_zero) {
  float* memory;
  cudaMalloc(&memory, 4 << 20);
  split<<<1, 1>>>(memory, memory + 1);
}

CASE(absent_lanes_are_ignored) {
  int* sums = managed(2);
  sum_half_warp<<<1, 16>>>(sums);
  sum_guarded<<<1, 20>>>(sums + 1);
  cudaDeviceSynchronize();
  REQUIRE(sums[0] == 16 && sums[1] == 20);
}

CASE(absent_lanes_are_dropped_without_a_branch) {
  int* sums = managed(5);
  sum_selected<<<5, 20>>>(sums);
  cudaDeviceSynchronize();
  REQUIRE(sums[0] == 40 && sums[4] == 40);
}

CASE(unwritten_values_are_dropped) {
  int* sums = managed(5);
  sum_staged<<<5, 64>>>(50, sums);
  cudaDeviceSynchronize();
  REQUIRE(sums[0] == 50 && sums[4] == 50);
}

CASE(host_function_only_carried) {
  Job* jobs = managed<Job>(4);
  jobs[0] = {finish, 1};
  hand_back<<<1, 1>>>({finish, 1}, jobs);
  cudaDeviceSynchronize();
  for (Job* job = jobs; job != jobs + 4; ++job) {
    REQUIRE(job->done == finish);
    job->done(&job->value);
    REQUIRE(job->value == 11);
  }
}

CASE(long_loop_of_reads) { sum_repeatedly<<<1, 1>>>(on_device(1), on_device(1)); }

CASE(lock_within_a_warp) {
  Account* account = managed<Account>(1);
  account->lock = on_device(1);
  deposit<<<2, 40>>>(account);
  cudaDeviceSynchronize();
  REQUIRE(account->balance == 80);
}

CASE(copies_fill_their_buffers) {
  char* device = on_device<char>(1 << 20);
  for (size_t size : {1, 24, 25, 1000, 1 << 20}) {
    char* host = static_cast<char*>(malloc(size + 8));
    cudaMemcpy(host + 8, device, size, cudaMemcpyDeviceToHost);
    free(host);
  }
}

CASE(buffer_that_a_library_has_grown) {
  char text[2000], *line = static_cast<char*>(malloc(64));
  size_t room = 64;
  memset(text, 'x', sizeof text);
  REQUIRE(getline(&line, &room, fmemopen(text, sizeof text, "r")) == sizeof text);
  cudaMemcpy(on_device<char>(sizeof text), line, sizeof text, cudaMemcpyHostToDevice);
}

CASE(address_of_a_constant_variable) {
  Link* link = managed<Link>(1);
  int* out = managed(1);
  cudaGetSymbolAddress(reinterpret_cast<void**>(&link->host_only), primes);
  last_prime<<<1, 1>>>(link->host_only, *link, link, out);
  cudaDeviceSynchronize();
  REQUIRE(*out == 21);
}

CASE(absent_lanes_beside_a_timing) { sum_timed<<<1, 20>>>(on_device<long long>(2)); }
