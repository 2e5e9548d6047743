#include "common.h"

__global__ void index_member(int* out, int axis) {
  const Vector vector = {{out[0], out[1], out[2]}};
  if (vector.at[axis] == 123456) out[3] = 1;  // found: out-of-bounds read | `at`
}

CASE(member_overrun) { RUN(index_member, 3); }
