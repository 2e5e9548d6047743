#include "common.h"

__global__ void apply_task(Task task, int* out) { *out = task.step(3); }

CASE(function_in_argument) {  // error 718
  apply_task<<<1, 1>>>({twice}, on_device(1));
}
