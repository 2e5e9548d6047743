#include "common.h"

CASE(unfilled) { multiply<<<1, 32>>>(on_device<half>(256), on_device<float>(256), false); }
