#include "self_check.h"

#define TILE 16
#define gpuErrchk(answer) gpuAssert((answer), __LINE__)

void gpuAssert(cudaError_t code, int line) {
  if (code == cudaSuccess) return;
  fprintf(stderr, "GPUassert: %s, line %d\n", cudaGetErrorString(code), line);
  exit(code);
}

// The Manhattan distance between the ratings of every pair of films.
__global__ void distances(const int* ratings, int* apart, int films, int viewers) {
  __shared__ int mine[TILE][TILE];
  __shared__ int theirs[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int a = blockIdx.y * TILE + ty;
  int b = blockIdx.x * TILE + tx;
  int loaded = blockIdx.x * TILE + ty;
  int total = 0;
  for (int start = 0; start < viewers; start += TILE) {
    int v = start + tx;
    mine[ty][tx] = (a < films && v < viewers) ? ratings[a * viewers + v] : 0;
    theirs[ty][tx] = (loaded < films && v < viewers) ? ratings[loaded * viewers + v] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; k++) total += abs(mine[ty][k] - theirs[tx][k]);
    __syncthreads();
  }
  if (a < films && b < films) apart[a * films + b] = total;
}

int main() {
  const int films = 100, viewers = 70;
  int* ratings = random_array<int>(films * viewers, 6);
  int* apart = new_array<int>(films * films);
  int *ratings_d, *apart_d;
  gpuErrchk(cudaMalloc(&ratings_d, films * viewers * sizeof(int)));
  gpuErrchk(cudaMalloc(&apart_d, films * films * sizeof(int)));
  cudaMemcpy(ratings_d, ratings, films * viewers * sizeof(int), cudaMemcpyHostToDevice);
  dim3 block(TILE, TILE);
  dim3 grid((films + TILE - 1) / TILE, (films + TILE - 1) / TILE);
  distances<<<grid, block>>>(ratings_d, apart_d, films, viewers);
  gpuErrchk(cudaPeekAtLastError());
  cudaMemcpy(apart, apart_d, films * films * sizeof(int), cudaMemcpyDeviceToHost);
  for (int a = 0; a < films; a++)
    for (int b = 0; b < films; b++) {
      int total = 0;
      for (int v = 0; v < viewers; v++)
        total += abs(ratings[a * viewers + v] - ratings[b * viewers + v]);
      expect(apart[a * films + b], total);
    }
  gpuErrchk(cudaFree(ratings_d));
  gpuErrchk(cudaFree(apart_d));
  return verdict();
}
