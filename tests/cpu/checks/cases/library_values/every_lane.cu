#include "common.h"

CASE(every_lane) { normalise<OfWarp, Spread::none><<<1, 32>>>(on_device<float>(32), 32); }
