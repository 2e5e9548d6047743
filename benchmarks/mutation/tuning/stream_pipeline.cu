#include "self_check.h"

__global__ void square(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * in[i];
}

int main() {
  const int chunk = 100000, n = 4 * chunk;
  float *in, *out, *d_in, *d_out;
  cudaHostAlloc(&in, sizeof(float[n]), cudaHostAllocDefault);
  cudaHostAlloc(&out, sizeof(float[n]), cudaHostAllocDefault);
  cudaMalloc(&d_in, n * sizeof(float));
  cudaMalloc(&d_out, n * sizeof(float));
  for (int i = 0; i < n; i++) in[i] = random_below(100);
  cudaStream_t upload, work;
  cudaStreamCreate(&upload);
  cudaStreamCreate(&work);
  cudaEvent_t arrived;
  cudaEventCreate(&arrived);
  for (int at = 0; at < n; at += chunk) {
    cudaMemcpyAsync(d_in + at, in + at, chunk * sizeof(float), cudaMemcpyHostToDevice, upload);
    cudaEventRecord(arrived, upload);
    cudaStreamWaitEvent(work, arrived);
    square<<<(chunk + 255) / 256, 256, 0, work>>>(d_in + at, d_out + at, chunk);
    cudaMemcpyAsync(out + at, d_out + at, chunk * sizeof(float), cudaMemcpyDeviceToHost, work);
  }
  cudaStreamSynchronize(work);
  for (int i = 0; i < n; i++) expect(out[i], in[i] * in[i]);
  return verdict();
}
