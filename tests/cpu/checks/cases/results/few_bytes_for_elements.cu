#include "common.h"

CASE(few_bytes_for_elements) {
  const int classes = 8;
  float *y = fresh(classes), scores[classes];
  fill<<<1, 32>>>(y, classes);
  cudaMemcpy(scores, y, classes, cudaMemcpyDeviceToHost);  // found: unwritten result | sizeof missing
}
