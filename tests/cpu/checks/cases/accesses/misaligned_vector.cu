#include "common.h"

CASE(misaligned_vector) {  // error 716
  store_at<float4><<<1, 1>>>(on_device<char>(64), 4);
}
