#include "common.h"

__global__ void apply_job(Job job, int* out) { *out = job.task.step(job.input); }

CASE(function_in_large_argument) {  // error 718
  apply_job<<<1, 1>>>({3, {twice}}, on_device(1));
}
