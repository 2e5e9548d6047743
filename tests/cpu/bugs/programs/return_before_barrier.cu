// Threads past the end leave before the barrier.
__global__ void scale(float* values, int n) {
#ifdef PLANTED
  if (threadIdx.x >= n) return;
#endif
  __syncthreads();  // warning: barrier after a return
  if (threadIdx.x < n) values[threadIdx.x] *= 2;
}

int main() {
  float* values;
  cudaMallocManaged(&values, 50 * sizeof(float));
  cudaMemset(values, 0, 50 * sizeof(float));
  scale<<<1, 64>>>(values, 50);
}
