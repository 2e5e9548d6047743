#include "self_check.h"

#define STEPS 127

// One block prices one American put, walking its tree back from the leaves.
__global__ void americanPut(const double* strikes, double* prices, double spot, double up) {
  __shared__ double worth[STEPS + 1];
  int node = threadIdx.x;
  double strike = strikes[blockIdx.x];
  worth[node] = fmax(strike - spot * pow(up, 2.0 * node - STEPS), 0.0);
  __syncthreads();
  for (int step = STEPS; step > 0; step--) {
    double held;
    if (node < step) held = 0.4998 * (worth[node] + worth[node + 1]);
    __syncthreads();
    if (node < step) worth[node] = fmax(held, strike - spot * pow(up, 2.0 * node - step + 1));
    __syncthreads();
  }
  if (node == 0) prices[blockIdx.x] = worth[0];
}

double americanPutOnHost(double strike, double spot, double up) {
  std::vector<double> worth(STEPS + 2);
  for (int step = STEPS; step >= 0; step--)
    for (int node = 0; node <= step; node++)
      worth[node] = fmax(0.4998 * (worth[node] + worth[node + 1]),
                         strike - spot * pow(up, 2.0 * node - step));
  return worth[0];
}

int main() {
  const int options = 20;
  const double spot = 100, up = 1.02;
  double strikes[options], prices[options];
  for (int i = 0; i < options; i++) strikes[i] = 80 + 2 * i;
  double *d_strikes, *d_prices;
  cudaMalloc(&d_strikes, options * sizeof(double));
  cudaMalloc(&d_prices, options * sizeof(double));
  cudaMemcpy(d_strikes, strikes, options * sizeof(double), cudaMemcpyHostToDevice);

  americanPut<<<options, STEPS + 1>>>(d_strikes, d_prices, spot, up);
  cudaMemcpy(prices, d_prices, options * sizeof(double), cudaMemcpyDeviceToHost);

  for (int i = 0; i < options; i++) expect(prices[i], americanPutOnHost(strikes[i], spot, up));
  cudaFree(d_strikes);
  cudaFree(d_prices);
  return verdict();
}
