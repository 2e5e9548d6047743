#include "common.h"

CASE(strides_once) { increment<<<1, 256>>>(partly_written(256, 64), on_device(256), 256); }
