#include "common.h"

CASE(large_real_results) { scale_and_drop<<<4, 256>>>(on_device<float>(1024), 1e20F, 3e14F); }
