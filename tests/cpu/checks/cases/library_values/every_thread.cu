#include "common.h"

CASE(every_thread) { normalise<OfBlock, Spread::none><<<1, 64>>>(on_device<float>(64), 64); }
