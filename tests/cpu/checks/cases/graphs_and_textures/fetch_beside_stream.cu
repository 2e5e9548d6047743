#include "common.h"

CASE(fetch_beside_stream) {
  int *a = on_device(32), *b = on_device(32);
  fill<<<1, 32, 0, new_stream()>>>(a);                      // other
  fetch<<<1, 32, 0, new_stream()>>>(b, texture_on(a, 32));  // found: race between streams
}
