// The barrier is inside the bounds check.
__global__ void scale(float* values, int n) {
#ifdef PLANTED
  if (threadIdx.x < n) {
    values[threadIdx.x] *= 2;
    __syncthreads();  // error: divergent barrier
  }
#else
  if (threadIdx.x < n) values[threadIdx.x] *= 2;
  __syncthreads();
#endif
}

int main() {
  float* values;
  cudaMallocManaged(&values, 50 * sizeof(float));
  cudaMemset(values, 0, 50 * sizeof(float));
  scale<<<1, 64>>>(values, 50);
}
