#include "self_check.h"

#define TILE 16
#define PADDED (TILE + 2)

// The board wraps around at its edges.
__global__ void generation(const int* board, int* next, int side) {
  __shared__ int patch[PADDED][PADDED];
  int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  for (int i = threadIdx.y * TILE + threadIdx.x; i < PADDED * PADDED; i += TILE * TILE) {
    int x = (left + i % PADDED + side - 1) % side, y = (top + i / PADDED + side - 1) % side;
    patch[i / PADDED][i % PADDED] = board[y * side + x];
  }
  __syncthreads();
  int crowd = 0;
  for (int dy = 0; dy < 3; dy++)
    for (int dx = 0; dx < 3; dx++) crowd += patch[threadIdx.y + dy][threadIdx.x + dx];
  int alive = patch[threadIdx.y + 1][threadIdx.x + 1];
  next[(top + threadIdx.y) * side + left + threadIdx.x] = ((crowd - alive) | alive) == 3;
}

int main() {
  const int side = 256, cells = side * side, generations = 20;
  int *board = random_array<int>(cells, 2), *result = new_array<int>(cells), *d_boards[2];
  cudaMalloc(&d_boards[0], cells * sizeof(int));
  cudaMalloc(&d_boards[1], cells * sizeof(int));
  cudaMemcpy(d_boards[0], board, cells * sizeof(int), cudaMemcpyHostToDevice);
  dim3 block(TILE, TILE);
  dim3 grid(side / TILE, side / TILE);
  for (int g = 0; g < generations; g++)
    generation<<<grid, block>>>(d_boards[g % 2], d_boards[1 - g % 2], side);
  cudaMemcpy(result, d_boards[generations % 2], cells * sizeof(int), cudaMemcpyDeviceToHost);
  for (int g = 0; g < generations; g++) {
    std::vector<int> old(board, board + cells);
    for (int i = 0; i < cells; i++) {
      int neighbours = -old[i];
      for (int k = 0; k < 9; k++)
        neighbours +=
            old[(i / side + k / 3 + side - 1) % side * side + (i + k % 3 + side - 1) % side];
      board[i] = neighbours == 3 || (neighbours == 2 && old[i]);
    }
  }
  for (int i = 0; i < cells; i++) expect(result[i], board[i]);
  return verdict();
}
