// Threads of one block add to one counter.
__global__ void count(int* total) {
#ifdef PLANTED
  *total += 1;  // error: global-memory race
#else
  atomicAdd(total, 1);
#endif
}

int main() {
  int* total;
  cudaMallocManaged(&total, sizeof(int));
  cudaMemset(total, 0, sizeof(int));
  count<<<1, 64>>>(total);
}
