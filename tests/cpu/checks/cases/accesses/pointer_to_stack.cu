#include "common.h"

CASE(pointer_to_stack) {  // error 700
  int items[4] = {};
  first_item<<<1, 1>>>({items, 4}, on_device(1));
  cudaDeviceSynchronize();
}
