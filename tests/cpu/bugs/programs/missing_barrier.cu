// A thread reads its neighbour's element before that is certain to be there.
__global__ void reverse(int* values) {
  __shared__ int tile[64];
  tile[threadIdx.x] = values[threadIdx.x];
#ifndef PLANTED
  __syncthreads();
#endif
  values[threadIdx.x] = tile[63 - threadIdx.x];  // error: shared-memory race
}

int main() {
  int* values;
  cudaMallocManaged(&values, 64 * sizeof(int));
  cudaMemset(values, 0, 64 * sizeof(int));
  reverse<<<1, 64>>>(values);
}
