#include "common.h"

CASE(misaligned_double) {  // error 716
  store_at<double><<<1, 1>>>(on_device<char>(64), 4);
}
