#include "self_check.h"

__global__ void add_echo(const float* dry, float* wet, int delay, int n) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t >= n) return;
  float echo = t >= delay ? dry[t - delay] : 0;
  wet[t] = dry[t] + 0.5f * echo;
}

__global__ void mix_into(float* track, const float* other, int n) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t < n) track[t] = 0.5f * (track[t] + other[t]);
}

int main() {
  const int n = 5 * 44100, delay = 11025, blocks = (n + 255) / 256;
  float *voice, *music, *mix, *d_dry, *d_voice, *d_music;
  cudaMallocHost(&voice, n * sizeof(float));
  cudaMallocHost(&music, n * sizeof(float));
  cudaMallocHost(&mix, n * sizeof(float));
  cudaMalloc(&d_dry, n * sizeof(float));
  cudaMalloc(&d_voice, n * sizeof(float));
  cudaMalloc(&d_music, n * sizeof(float));
  for (int t = 0; t < n; t++) voice[t] = random_below(100), music[t] = random_below(100);
  cudaStream_t effects, mixer;
  cudaStreamCreate(&effects);
  cudaStreamCreate(&mixer);
  cudaMemcpyAsync(d_dry, voice, n * sizeof(float), cudaMemcpyHostToDevice, effects);
  add_echo<<<blocks, 256, 0, effects>>>(d_dry, d_voice, delay, n);
  cudaMemcpyAsync(d_music, music, n * sizeof(float), cudaMemcpyHostToDevice, mixer);
  cudaStreamSynchronize(effects);
  mix_into<<<blocks, 256, 0, mixer>>>(d_music, d_voice, n);
  cudaMemcpyAsync(mix, d_music, n * sizeof(float), cudaMemcpyDeviceToHost, mixer);
  cudaDeviceSynchronize();
  for (int t = 0; t < n; t++)
    expect(mix[t], (voice[t] + (t < delay ? 0 : voice[t - delay] / 2) + music[t]) / 2);
  return verdict();
}
