#include "common.h"

CASE(read_result) {
  int* results;
  cudaMallocManaged(&results, 256 * sizeof(int));
  fill<<<2, 128>>>(results, 1);  // other
  sink = results[200];           // found: missing synchronisation
}
