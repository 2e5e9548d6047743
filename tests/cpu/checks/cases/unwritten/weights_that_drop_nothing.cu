#include "common.h"

CASE(weights_that_drop_nothing) { weigh<<<1, 64>>>(mask_of(64), partly_written(64, 63), on_device(64)); }
