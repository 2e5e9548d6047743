#include "common.h"

CASE(no_thread_passes) {
  float* y = fresh(512);
  twice<<<2, 256>>>(on_device<float>(512), y, 512, 512);  // found: unwritten result | All of
  fetch(y, 512);
}
