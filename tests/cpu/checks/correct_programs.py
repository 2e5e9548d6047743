"""Generates correct programs that do what a check might disturb, and print all that they see."""

import random

_PRELUDE = r"""
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>
#include <cstdio>
#include <thread>
#include <vector>

__device__ unsigned own_rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ unsigned own_index() {
  return (blockIdx.x + gridDim.x * blockIdx.y) * block_size() + own_rank();
}

__global__ void reverse(int* out, int salt) {
  __shared__ int staged[1024];
  staged[own_rank()] = salt - own_index();
  __syncthreads();
  out[own_index()] = staged[block_size() - 1 - own_rank()];
}

__global__ void tally(int* out, int salt) { atomicAdd(&out[own_index() / 7], salt); }

// Reads lanes that may be absent, and shared memory that may be unwritten, and drops both.
__global__ void drop(int* out, int salt) {
  __shared__ int staged[1025];
  staged[own_rank()] = salt;
  __syncthreads();
  const int neighbour = staged[own_rank() + 1];
  int sum = own_rank() + 1 < block_size() ? neighbour : 1;
  for (int distance = 16; distance > 0; distance /= 2) {
    const int other = __shfl_down_sync(~0U, sum, distance);
    sum += own_rank() % 32 + distance < 32 && own_rank() + distance < block_size() ? other : 0;
  }
  out[own_index()] = sum;
}

// Stores numbers that look like addresses, beside addresses that it never follows.
__global__ void carry(size_t* out, const int* host, void (*function)(int), size_t bits) {
  const size_t words[] = {size_t(host), size_t(function), size_t(host) | bits, bits - own_index()};
  out[own_index()] = words[own_index() % 4];
}

volatile sig_atomic_t handled;
void handle(int) { handled = 1; }

size_t threads_in(dim3 grid, dim3 block) { return grid.x * grid.y * block.x * block.y * block.z; }

unsigned computed(void (*kernel)(int*, int), dim3 grid, dim3 block, int salt) {
  std::vector<int> host(threads_in(grid, block));
  int* out;
  cudaMalloc(&out, host.size() * sizeof(int));
  cudaMemsetAsync(out, 0, host.size() * sizeof(int), cudaStreamPerThread);
  kernel<<<grid, block, 0, cudaStreamPerThread>>>(out, salt);
  cudaMemcpyAsync(host.data(), out, host.size() * sizeof(int), cudaMemcpyDeviceToHost,
                  cudaStreamPerThread);
  unsigned hash = cudaStreamSynchronize(cudaStreamPerThread);
  for (int value : host) hash = hash * 31 + value;
  cudaFree(out);
  return hash;
}

void compute(void (*kernel)(int*, int), dim3 grid, dim3 block, int salt) {
  printf("computed %u\n", computed(kernel, grid, block, salt));
}

void compute_in_threads(void (*kernel)(int*, int), dim3 grid, dim3 block, int salt) {
  unsigned first, second;
  std::thread other([&] { first = computed(kernel, grid, block, salt); });
  std::thread([&] { second = computed(reverse, grid, block, salt); }).join();
  other.join();
  printf("in threads %u %u\n", first, second);
}

void carry_addresses(dim3 grid, dim3 block, size_t bits) {
  int own = 0, wrong = 0;
  size_t* out;
  cudaMallocManaged(&out, threads_in(grid, block) * sizeof *out);
  carry<<<grid, block>>>(out, &own, handle, bits);
  cudaDeviceSynchronize();
  for (size_t i = 0; i < threads_in(grid, block); ++i) {
    const size_t words[] = {size_t(&own), size_t(handle), size_t(&own) | bits, bits - i};
    wrong += out[i] != words[i % 4];
  }
  printf("carried, %d wrong\n", wrong);
  cudaFree(out);
}

void call_system_beside_a_copy(size_t idle, size_t pending) {
  char *host, *device;
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  cudaMallocHost(&host, 2 * idle + pending), cudaMalloc(&device, pending);
  memset(host, 5, idle), cudaMemset(device, 1, pending);
  cudaMemcpyAsync(host + idle, device, pending, cudaMemcpyDeviceToHost);
  const long sent = send(ends[0], host, idle, 0);
  const long received = recv(ends[1], host + idle + pending, idle, MSG_DONTWAIT);
  cudaDeviceSynchronize();
  printf("moved, %ld wrong\n", labs(sent - long(idle)) + labs(received - long(idle)));
  close(ends[0]), close(ends[1]), cudaFreeHost(host), cudaFree(device);
}

int main() {
  signal(SIGCHLD, handle);
  pthread_atfork([] { handle(0); }, nullptr, nullptr);
"""

_BLOCKS = ("1", "20", "33", "256", "1024", "16, 16", "1, 700", "5, 3, 7", "2, 2, 64", "32, 32")
_BITS = ("0xffff800000000000", "0xffff000000000000", "~0UL", "0x7fff00000000")
_STEPS = 40


def generate(seed):
    """Each step prints a line, and one that counts what is wrong must count 0."""
    rng = random.Random(seed)
    steps = "".join(f"  {_step(rng)};\n" for _ in range(_STEPS))
    return f'{_PRELUDE}{steps}  printf("handlers, %d wrong\\n", handled);\n}}\n'


def _step(rng):
    shape = f"dim3({rng.randint(1, 5)}, {rng.randint(1, 3)}), dim3({rng.choice(_BLOCKS)})"
    work = f"{rng.choice(['reverse', 'tally', 'drop'])}, {shape}, {rng.randint(-9, 9)}"
    return rng.choice(
        [
            f"compute({work})",
            f"compute({work})",
            f"compute_in_threads({work})",
            f"carry_addresses({shape}, {rng.choice(_BITS)})",
            f"call_system_beside_a_copy({rng.randint(1, 20_000)}, {rng.randint(1, 20_000)})",
        ]
    )
