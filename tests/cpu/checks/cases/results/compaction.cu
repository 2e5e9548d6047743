#include "common.h"

CASE(compaction) {
  float* kept = fresh(1024);
  keep_odd<<<4, 256>>>(on_device<float>(1024), kept, on_device(1), 1024);
  fetch(kept, 1024);
}
