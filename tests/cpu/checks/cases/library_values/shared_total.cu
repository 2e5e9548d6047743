#include "common.h"

CASE(shared_total) { normalise<OfBlock, Spread::by_barrier><<<1, 64>>>(on_device<float>(64), 64); }
