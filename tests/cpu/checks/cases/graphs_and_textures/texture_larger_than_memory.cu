#include "common.h"

CASE(texture_larger_than_memory) { fetch<<<1, 32>>>(on_device(32), texture_on(on_device(31), 32)); }
