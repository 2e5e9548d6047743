#include "common.h"

CASE(deep_with_more_stack) {
  cudaDeviceSetLimit(cudaLimitStackSize, 32 << 10);
  RUN(recurse, 500);
}
