#include "common.h"

__global__ void slide(int* out, int count) {
  int older, newer, step;
  // clang-format off
  switch (count) { case 0:step = 1; break; default:step = 2; }
  // clang-format on
  for (int i = 0; i < count; ++i) {
    older = newer;
    newer = i * step + (__activemask() == 0);
    if (i > 0) atomicAdd(out, older + newer);
  }
}

CASE(copied_and_dropped) { RUN(slide, 4); }
