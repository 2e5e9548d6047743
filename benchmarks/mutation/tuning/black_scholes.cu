#include "self_check.h"

struct Option {
  double spot, strike, years;
};

__host__ __device__ double call_price(Option option) {
  const double rate = 0.02, spread = 0.3 * sqrt(option.years);
  double d = (log(option.spot / option.strike) + rate * option.years) / spread + spread / 2;
  double discounted = option.strike * exp(-rate * option.years);
  return (option.spot * erfc(-d * M_SQRT1_2) - discounted * erfc((spread - d) * M_SQRT1_2)) / 2;
}

__global__ void price(const Option* options, double* prices, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = first; i < n; i += gridDim.x * blockDim.x) prices[i] = call_price(options[i]);
}

int main() {
  const int n = 1000000;
  Option* options;
  double* prices;
  cudaMallocManaged(&options, n * sizeof(Option));
  cudaMallocManaged(&prices, n * sizeof(double));
  for (int i = 0; i < n; i++)
    options[i] = {5.0 + random_below(25), 1.0 + random_below(99), 0.25 + random_below(10)};
  price<<<480, 128>>>(options, prices, n);
  cudaDeviceSynchronize();
  for (int i = 0; i < n; i++) expect(prices[i], call_price(options[i]));
  cudaFree(options);
  cudaFree(prices);
  return verdict();
}
