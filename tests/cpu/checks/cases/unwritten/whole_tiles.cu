#include "common.h"

CASE(whole_tiles) { sum_partial_tiles<<<4, 32>>>(on_device<float>(128), on_device<float>(128), 128); }
