#include "common.h"

CASE(store_in_the_tenth_shape) {
  spend(22);
  for (unsigned blocks = 1; blocks <= 10; ++blocks) {
    store<<<100 * blocks, 32>>>(on_device(8), 8, {999, 0});
  }
}
