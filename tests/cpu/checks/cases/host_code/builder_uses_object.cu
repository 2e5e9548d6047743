#include <new>

#include "common.h"

struct Lone : Eraser {};

__global__ void build_and_use(Lone* place, const Eraser* same, int* out) {
  new (place) Lone;
  same->clear(out);
}

CASE(builder_uses_object) {
  Lone* place = on_device<Lone>(1);
  build_and_use<<<1, 1>>>(place, place, on_device(1));
}
