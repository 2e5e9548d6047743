#include "self_check.h"

// One block judges one board, with one thread for each cell.
__global__ void judge(const int* boards, int* clashes) {
  __shared__ int board[81];
  __shared__ int clashing;
  int r = threadIdx.y, c = threadIdx.x, cell = r * 9 + c;
  board[cell] = boards[blockIdx.x * 81 + cell];
  if (cell == 0) clashing = 0;
  __syncthreads();
  int digit = board[cell];
  int same = 0;
  for (int k = 0; k < 9; k++) {
    same += board[r * 9 + k] == digit;
    same += board[k * 9 + c] == digit;
    same += board[(r / 3 * 3 + k / 3) * 9 + c / 3 * 3 + k % 3] == digit;
  }
  if (same != 3) atomicAdd(&clashing, 1);
  __syncthreads();
  if (cell == 0) clashes[blockIdx.x] = clashing;
}

int clashes_on_cpu(const int* board) {
  int cells = 0;
  for (int a = 0; a < 81; a++) {
    bool clash = false;
    for (int b = 0; b < 81; b++) {
      bool sees = a / 9 == b / 9 || a % 9 == b % 9 || (a / 27 == b / 27 && a % 9 / 3 == b % 9 / 3);
      clash |= a != b && sees && board[a] == board[b];
    }
    cells += clash;
  }
  return cells;
}

int main() {
  const int count = 200;
  std::vector<int> boards(count * 81), clashes(count);
  for (int b = 0; b < count; b++) {
    for (int i = 0; i < 81; i++) boards[b * 81 + i] = (i / 9 * 3 + i / 27 + i + b) % 9 + 1;
    for (int slip = 0; slip < b % 3; slip++) {
      int cell = random_below(81);
      boards[b * 81 + cell] = 1 + random_below(9);
    }
  }
  int *boardsGpu, *clashesGpu;
  cudaMalloc(&boardsGpu, boards.size() * sizeof(int));
  cudaMalloc(&clashesGpu, clashes.size() * sizeof(int));
  cudaMemcpy(boardsGpu, boards.data(), boards.size() * sizeof(int), cudaMemcpyHostToDevice);
  judge<<<count, dim3(9, 9)>>>(boardsGpu, clashesGpu);
  cudaMemcpy(clashes.data(), clashesGpu, clashes.size() * sizeof(int), cudaMemcpyDeviceToHost);
  for (int b = 0; b < count; b++) expect(clashes[b], clashes_on_cpu(&boards[b * 81]));
  cudaFree(boardsGpu);
  cudaFree(clashesGpu);
  return verdict();
}
