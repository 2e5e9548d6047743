#include "common.h"

CASE(strides_once_in_whole_blocks) { increment<<<4, 256>>>(partly_written(1024, 256), on_device(1024), 1024); }
