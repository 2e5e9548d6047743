#include "../cases.h"

__global__ void count_block(int* total) {
  if (threadIdx.x + threadIdx.y + threadIdx.z == 0) atomicAdd(total, 1);
}

CASE(blocks_of_each_shape_after_each_other) {
  const dim3 shapes[] = {{16, 16}, {256}, {1, 1, 64}, {1024}, {1, 1024}, {8, 8, 8}, {3}};
  int* total = managed(1);
  for (dim3 first : shapes) {
    for (dim3 second : shapes) count_block<<<2, first>>>(total), count_block<<<2, second>>>(total);
  }
  cudaDeviceSynchronize();
  REQUIRE(*total == 7 * 7 * 4);
}
