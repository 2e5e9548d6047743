#include <new>

#include "common.h"

CASE(object_managed) {  // error 700
  measure<<<1, 1>>>(new (managed<Shape>(1)) Shape, on_device(1));
}
