// Many threads raise one flag.
__global__ void any_odd(int* found) {
#ifdef PLANTED
  if (threadIdx.x % 2) *found = 1;  // warning: same value written twice
#else
  if (threadIdx.x % 2) atomicOr(found, 1);
#endif
}

int main() {
  int* found;
  cudaMallocManaged(&found, sizeof(int));
  cudaMemset(found, 0, sizeof(int));
  any_odd<<<2, 64>>>(found);
}
