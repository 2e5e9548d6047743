// The next tile is loaded while slower threads still use this one.
__global__ void sum_tiles(const float* in, float* out, int tiles) {
  __shared__ float tile[64];
  float sum = 0;
  for (int t = 0; t < tiles; ++t) {
    tile[threadIdx.x] = in[t * 64 + threadIdx.x];  // error: shared-memory race
    __syncthreads();
    for (int k = 0; k < 64; ++k) sum += tile[k];
#ifndef PLANTED
    __syncthreads();
#endif
  }
  out[blockIdx.x * 64 + threadIdx.x] = sum;
}

int main() {
  float *in, *out;
  cudaMallocManaged(&in, 256 * sizeof(float));
  cudaMemset(in, 0, 256 * sizeof(float));
  cudaMalloc(&out, 128 * sizeof(float));
  sum_tiles<<<2, 64>>>(in, out, 4);
}
