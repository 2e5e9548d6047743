#include "common.h"

__global__ void apply_stored(Job* jobs, int* out) { *out = jobs->task.step(3); }  // found

CASE(function_in_memory) {  // error 718
  apply_stored<<<1, 1>>>(job_on_device(), on_device(1));
}
