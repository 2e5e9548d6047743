#include "self_check.h"

const int WORDS = 40;

__host__ __device__ int fletcher(const int* packet) {
  int low = 0;
  int high = 0;
  for (int w = 0; w < WORDS; w++) {
    low = (low + packet[w]) % 255;
    high = (high + low) % 255;
  }
  return high * 256 + low;
}

__global__ void sign(const int* packets, int* sums, int count) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p < count) sums[p] = fletcher(packets + p * WORDS);
}

__global__ void compare(const int* sent, const int* received, int* damaged, int count) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p < count) damaged[p] = sent[p] != received[p];
}

int main() {
  const int count = 3000, words = count * WORDS, blocks = (count + 127) / 128;
  int *packets[2], *d_packets[2], *d_sums[2], *damaged, *d_damaged;
  cudaStream_t streams[2];
  for (int side = 0; side < 2; side++) {
    cudaStreamCreate(&streams[side]);
    cudaHostAlloc(&packets[side], words * sizeof(int), cudaHostAllocDefault);
    cudaMalloc(&d_packets[side], words * sizeof(int));
    cudaMalloc(&d_sums[side], count * sizeof(int));
  }
  cudaHostAlloc(&damaged, count * sizeof(int), cudaHostAllocDefault);
  cudaMalloc(&d_damaged, count * sizeof(int));
  for (int i = 0; i < words; i++) packets[0][i] = packets[1][i] = random_below(256);
  for (int flip = 0; flip < 500; flip++) packets[1][random_below(words)] ^= 4;

  for (int side = 0; side < 2; side++) {
    cudaMemcpyAsync(d_packets[side], packets[side], words * sizeof(int), cudaMemcpyHostToDevice,
                    streams[side]);
    sign<<<blocks, 128, 0, streams[side]>>>(d_packets[side], d_sums[side], count);
  }
  cudaEvent_t signed_too;
  cudaEventCreate(&signed_too);
  cudaEventRecord(signed_too, streams[1]);
  cudaStreamWaitEvent(streams[0], signed_too, 0);
  compare<<<blocks, 128, 0, streams[0]>>>(d_sums[0], d_sums[1], d_damaged, count);
  cudaMemcpyAsync(damaged, d_damaged, count * sizeof(int), cudaMemcpyDeviceToHost, streams[0]);
  cudaStreamSynchronize(streams[0]);

  for (int p = 0; p < count; p++)
    expect(damaged[p], fletcher(packets[0] + p * WORDS) != fletcher(packets[1] + p * WORDS));
  cudaEventDestroy(signed_too);
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  return verdict();
}
