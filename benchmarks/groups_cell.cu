#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <iomanip>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

namespace cg = cooperative_groups;

constexpr int kEdit = 0;

template <class T>
__global__ void dot(const T* a, const T* b, T* total, int n) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  T sum = kEdit + /*kernel*/ 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += a[i] * b[i];
  sum = cg::reduce(warp, sum, cg::plus<T>());
  if (warp.thread_rank() == 0) atomicAdd(total, sum);
}

int main() {
  const int n = 4096;
  std::mt19937 generator(1);
  std::normal_distribution<float> normal;
  std::vector<float> host(n + 1);
  for (int i = 0; i < n; ++i) host[i] = normal(generator);
  float* device = nullptr;
  cudaMalloc(&device, host.size() * sizeof(float));
  cudaMemcpy(device, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
  dot<<<4, 256>>>(device, device, device + n, n);
  std::cout << cudaGetErrorName(cudaGetLastError()) << ", expected " << std::setprecision(4)
            << std::inner_product(host.begin(), host.end(), host.begin(), 0.0f) << ", edit "
            << kEdit + /*host*/ 0 << "\n";
}
