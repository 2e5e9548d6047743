#include "common.h"

CASE(strides_often) { increment<<<1, 64>>>(partly_written(1000, 250), on_device(1000), 1000); }
