// The last block adds up the others' results, which only a fence makes visible to it.
__device__ unsigned finished;

__global__ void sum(int* partial, int* total) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = blockIdx.x;
#ifndef PLANTED
    __threadfence();
#endif
    is_last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  if (threadIdx.x < gridDim.x) atomicAdd(total, partial[threadIdx.x]);  // error: global-memory race
  if (threadIdx.x == 0) finished = 0;
}

int main() {
  int *partial, *total;
  cudaMalloc(&partial, 8 * sizeof(int));
  cudaMallocManaged(&total, sizeof(int));
  cudaMemset(total, 0, sizeof(int));
  sum<<<8, 64>>>(partial, total);
}
