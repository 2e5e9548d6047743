#include <algorithm>
#include <chrono>
#include <iostream>
#include <vector>

constexpr int kEdit = 0;

__global__ void scale(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= kEdit + /*kernel*/ 0;
}

int main() {
  const int n = 1024;
  std::vector<float> host(n, 1);
  float* device = nullptr;
  const auto start = std::chrono::steady_clock::now();
  cudaMalloc(&device, n * sizeof(float));
  cudaMemcpy(device, host.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  scale<<<n / 256, 256>>>(device, n);
  cudaMemcpy(host.data(), device, n * sizeof(float), cudaMemcpyDeviceToHost);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  // Fetching the error lets the cell succeed on a machine with no GPU too.
  std::cout << cudaGetErrorName(cudaGetLastError()) << ", largest "
            << *std::max_element(host.begin(), host.end()) << ", " << took.count() << " s, edit "
            << kEdit + /*host*/ 0 << "\n";
  return 0;
}
