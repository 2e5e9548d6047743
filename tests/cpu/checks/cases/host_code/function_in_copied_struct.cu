#include "common.h"

__global__ void apply_staged(Job* jobs, int* out) {
  __shared__ Job job;
  if (threadIdx.x == 0) job = *jobs;
  __syncthreads();
  out[threadIdx.x] = job.task.step(job.input);
}

CASE(function_in_copied_struct) {  // error 718
  apply_staged<<<1, 64>>>(job_on_device(), on_device(64));
}
