#include "common.h"

CASE(tile_of_last_block) { sum_partial_tiles<<<4, 32>>>(on_device<float>(100), on_device<float>(100), 100); }
