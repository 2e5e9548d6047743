#include "common.h"

CASE(pieces_without_sizeof) {
  float *y = fresh(1000), copy[1000];
  fill<<<4, 256>>>(y, 1000);
  for (int at = 0; at < 1000; at += 200)
    cudaMemcpy(copy + at, y + at, 200, cudaMemcpyDeviceToHost);  // found: unwritten result | sizeof
}
