#include "common.h"

int host_array[4096];

CASE(pointer_to_global) {  // error 700
  first_item<<<1, 1>>>({host_array + 2048, 4}, on_device(1));
}
