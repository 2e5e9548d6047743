#include "common.h"

CASE(overrun_at_end_of_large_launch) { fill<<<4000, 256>>>(on_device(4000 * 256 - 7)); }
