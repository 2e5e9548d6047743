#include "common.h"

CASE(partial_warp) { sum<<<1, 20>>>(on_device(1)); }
