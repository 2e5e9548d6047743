#include "common.h"

CASE(wide_shift) { shift<<<1, 1>>>(on_device<long long>(1), 1LL, 32); }
