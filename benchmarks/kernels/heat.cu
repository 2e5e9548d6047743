// Twenty steps of heat flow, for every way in. `solve` is all that the ways with no `main` call.
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void step(const float* in, float* out, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= side || y >= side) return;
  const int i = y * side + x;
  const bool is_edge = x == 0 || y == 0 || x == side - 1 || y == side - 1;
  out[i] = is_edge ? 100 : 0.25f * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

extern "C" void solve(float* plate, int side) {
  float* other;
  cudaMalloc(&other, sizeof(float) * side * side);
  const dim3 block(32, 8), grid((side + 31) / 32, (side + 7) / 8);
  for (int turn = 0; turn < 10; ++turn) {
    step<<<grid, block>>>(plate, other, side);
    step<<<grid, block>>>(other, plate, side);
  }
  cudaFree(other);
}

#ifndef NO_MAIN
int main(int, char** argv) {
  const int side = atoi(argv[1]);
  std::vector<float> host(side * side);
  float* plate;
  cudaMalloc(&plate, sizeof(float) * side * side);
  cudaMemcpy(plate, host.data(), sizeof(float) * side * side, cudaMemcpyHostToDevice);
  solve(plate, side);
  cudaMemcpy(host.data(), plate, sizeof(float) * side * side, cudaMemcpyDeviceToHost);
  printf("%.1f\n", host[side + side / 2]);
}
#endif
