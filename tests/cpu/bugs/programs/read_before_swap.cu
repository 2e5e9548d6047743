// The usual first guess of a compare-and-swap loop.
__global__ void add(int* total) {
#ifdef PLANTED
  int seen = *total, assumed;  // warning: plain access beside an atomic
#else
  int seen = 0, assumed;
#endif
  do {
    assumed = seen;
    seen = atomicCAS(total, assumed, assumed + 1);
  } while (seen != assumed);
}

int main() {
  int* total;
  cudaMallocManaged(&total, sizeof(int));
  cudaMemset(total, 0, sizeof(int));
  add<<<2, 64>>>(total);
  cudaDeviceSynchronize();
  return *total != 128;
}
