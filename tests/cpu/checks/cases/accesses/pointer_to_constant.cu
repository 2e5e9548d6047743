#include "common.h"

CASE(pointer_to_constant) {  // error 700
  static const int items[4] = {1, 2, 3, 4};
  first_item<<<1, 1>>>({const_cast<int*>(items), 4}, on_device(1));
}
