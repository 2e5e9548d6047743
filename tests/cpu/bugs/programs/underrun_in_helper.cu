// A stencil has no left edge. The finding names the helper's line.
__device__ __noinline__ float left_of(const float* values, int i) {
#ifdef PLANTED
  return values[i - 1];  // error: out-of-bounds read
#else
  return i > 0 ? values[i - 1] : 0;
#endif
}

__global__ void shift(const float* from, float* to) {
  to[threadIdx.x] = left_of(from, threadIdx.x);
}

int main() {
  float *from, *to;
  cudaMallocManaged(&from, 32 * sizeof(float));
  cudaMemset(from, 0, 32 * sizeof(float));
  cudaMallocManaged(&to, 32 * sizeof(float));
  shift<<<1, 32>>>(from, to);
}
