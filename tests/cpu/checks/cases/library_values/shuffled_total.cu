#include "common.h"

CASE(shuffled_total) { normalise<OfWarp, Spread::by_shuffle><<<1, 32>>>(on_device<float>(32), 32); }
