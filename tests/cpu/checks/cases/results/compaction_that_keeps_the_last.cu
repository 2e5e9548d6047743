#include "common.h"

CASE(compaction_that_keeps_the_last) {
  float *x = managed<float>(1024), *kept = fresh(1024);
  for (int i = 10; i < 1024; ++i) x[i] = i % 2 - 1;
  keep_odd<<<4, 256>>>(x, kept, on_device(1), 1024);
  fetch(kept, 1024);
}
