#include "common.h"

CASE(shared_size_left_out) {  // error 700
  stage<<<1, 512>>>(on_device(1));
}
