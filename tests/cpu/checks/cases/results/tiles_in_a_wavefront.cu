#include "common.h"

__global__ void sweep_tiles(float* table, int diagonal, int tiles, int n) {
  const int across = blockIdx.x + max(0, diagonal - tiles + 1);
  const int column = across * 16 + threadIdx.x, row = (diagonal - across) * 16 + threadIdx.y;
  if (column < n && row < n) table[row * n + column] = row < 16 ? 1 : table[(row - 16) * n + column] + 1;
}

CASE(tiles_in_a_wavefront) {
  float* table = fresh(60 * 60);
  for (int diagonal = 0; diagonal < 7; ++diagonal) sweep_tiles<<<4 - abs(3 - diagonal), dim3(16, 16)>>>(table, diagonal, 4, 60);
  fetch(table, 60 * 60);
}
