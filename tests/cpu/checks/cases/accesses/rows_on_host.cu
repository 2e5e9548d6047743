#include "common.h"

__global__ void first_cell(int** rows, int* out) { *out = rows[1][0]; }  // found

CASE(rows_on_host) {  // error 700
  int *rows[2] = {new int(), new int()}, **table = on_device<int*>(2);
  cudaMemcpy(table, rows, sizeof rows, cudaMemcpyHostToDevice);
  first_cell<<<1, 1>>>(table, on_device(1));
}
