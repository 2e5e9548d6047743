// A float4 is read from the middle of another.
__global__ void load(const float* from, float4* to, int skipped) {
  *to = *reinterpret_cast<const float4*>(from + skipped);  // error: misaligned read
}

int main() {
  float* from;
  float4* to;
  cudaMallocManaged(&from, 8 * sizeof(float));
  cudaMemset(from, 0, 8 * sizeof(float));
  cudaMalloc(&to, sizeof(float4));
#ifdef PLANTED
  load<<<1, 1>>>(from, to, 2);
#else
  load<<<1, 1>>>(from, to, 4);
#endif
}
