#include "common.h"

CASE(sizeof_the_pointer) {
  float *pointer = fresh(1000), copy[1000];
  fill<<<4, 256>>>(pointer, 1000);
  cudaMemcpy(copy, pointer, sizeof(pointer), cudaMemcpyDeviceToHost);  // found: unwritten result | 8 bytes
}
