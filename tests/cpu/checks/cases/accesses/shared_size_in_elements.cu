#include "common.h"

CASE(shared_size_in_elements) {  // error 700
  stage<<<1, 1024, 1024>>>(on_device(1));
}
