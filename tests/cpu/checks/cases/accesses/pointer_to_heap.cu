#include "common.h"

CASE(pointer_to_heap) {  // error 700
  first_item<<<1, 1>>>({new int[4](), 4}, on_device(1));
}
