#include "common.h"

CASE(store_in_any_block_within_the_budget) {
  int* out = on_device(8);
  store<<<dim3(9, 9), 32>>>(out, 0, {4, 4});
  spend(19);
  store<<<dim3(9, 9), 32>>>(out, 8, {4, 4});
}
