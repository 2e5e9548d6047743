#include "common.h"

CASE(object_copied) {  // error 700
  Shape shape, *copy = on_device<Shape>(1);
  cudaMemcpy(copy, &shape, sizeof shape, cudaMemcpyHostToDevice);
  measure<<<1, 1>>>(copy, on_device(1));
}
