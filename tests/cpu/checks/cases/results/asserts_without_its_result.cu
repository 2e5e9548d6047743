#include "common.h"

#include <cassert>

CASE(asserts_without_its_result) {
  float *y = fresh(1024), checked[1024] = {};
  fill<<<4, 256>>>(y, 1024);  // found: unwritten result | never copied back
  assert(checked[0] == 1);
}
