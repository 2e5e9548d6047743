#include "self_check.h"

constexpr int kShops = 12;

struct Sale {
  int shop, items, cents;
};

__global__ void AddUpSales(const Sale* sales, int num_sales, int* takings) {
  __shared__ int subtotal[kShops];
  if (threadIdx.x < kShops) subtotal[threadIdx.x] = 0;
  __syncthreads();
  const int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < num_sales; i += stride) {
    const Sale sale = sales[i];
    atomicAdd(&subtotal[sale.shop], sale.items * sale.cents);
  }
  __syncthreads();
  if (threadIdx.x < kShops) atomicAdd(&takings[threadIdx.x], subtotal[threadIdx.x]);
}

__global__ void ShareOfShop(const Sale* sales, int num_sales, const int* takings, float* percent) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= num_sales) return;
  const Sale sale = sales[i];
  percent[i] = 100.0f * sale.items * sale.cents / takings[sale.shop];
}

int main() {
  const int num_sales = 20000;
  Sale* sales;
  int* takings;
  float* percent;
  cudaMallocManaged(&sales, num_sales * sizeof(Sale));
  cudaMallocManaged(&percent, num_sales * sizeof(float));
  cudaMalloc(&takings, kShops * sizeof(int));
  int expected[kShops] = {};
  for (int i = 0; i < num_sales; i++) {
    sales[i] = {random_below(kShops), 1 + random_below(5), 50 + random_below(900)};
    expected[sales[i].shop] += sales[i].items * sales[i].cents;
  }
  cudaMemset(takings, 0, kShops * sizeof(int));
  AddUpSales<<<16, 128>>>(sales, num_sales, takings);
  ShareOfShop<<<(num_sales + 127) / 128, 128>>>(sales, num_sales, takings, percent);
  cudaDeviceSynchronize();
  for (int i = 0; i < num_sales; i++)
    expect(percent[i], 100.0 * sales[i].items * sales[i].cents / expected[sales[i].shop]);
  cudaFree(sales);
  cudaFree(percent);
  cudaFree(takings);
  return verdict();
}
