#include "common.h"

CASE(shift_backwards) { shift<<<1, 1>>>(on_device<long long>(1), 1LL, -1); }
