#include "common.h"

CASE(misaligned_short) {  // error 716
  store_at<short><<<1, 1>>>(on_device<char>(64), 1);
}
