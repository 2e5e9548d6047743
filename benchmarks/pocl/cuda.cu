// The workloads on the CPU target.
#include <vector>

#define KERNEL __global__
#define GLOBAL
#define SHARED __shared__
#define BARRIER __syncthreads()
#define ATOMIC_ADD atomicAdd
#define LOCAL_X threadIdx.x
#define LOCAL_Y threadIdx.y
#define BLOCK_X blockIdx.x
#define BLOCK_Y blockIdx.y
#define GLOBAL_X (blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_Y (blockIdx.y * blockDim.y + threadIdx.y)
#define ALL_X (gridDim.x * blockDim.x)
#include "kernels.h"

__device__ float warp_sum(float value) {
  for (int reach = 16; reach > 0; reach /= 2) value += __shfl_down_sync(0xffffffff, value, reach);
  return value;
}

// PoCL's sub-groups are not 32 wide, and it is faster with the tree than with shuffles.
#define BEST_SUM shuffle_sum
__global__ void shuffle_sum(int n, const float* x, float* sums) {
  __shared__ float partial[32];
  int i = GLOBAL_X;
  float value = warp_sum(i < n ? x[i] : 0);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  value = warp_sum(threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0);
  if (threadIdx.x == 0) sums[blockIdx.x] = value;
}

struct Shape {
  int columns, rows, block_columns, block_rows;
};

#define LAUNCH(kernel, shape, ...)                                                   \
  kernel<<<dim3(shape.columns / shape.block_columns, shape.rows / shape.block_rows), \
           dim3(shape.block_columns, shape.block_rows)>>>(__VA_ARGS__)

template <class T>
void overwrite(T* buffer, const std::vector<T>& values) {
  cudaMemcpy(buffer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
}

template <class T>
T* upload(const std::vector<T>& values) {
  T* buffer;
  cudaMalloc(&buffer, values.size() * sizeof(T));
  overwrite(buffer, values);
  return buffer;
}

template <class T>
void download(T* buffer, std::vector<T>& values) {
  cudaMemcpy(values.data(), buffer, values.size() * sizeof(T), cudaMemcpyDeviceToHost);
}

void finish() { cudaDeviceSynchronize(); }

#include "workloads.h"

int main(int, char** argv) { run_workloads(atoi(argv[1])); }
