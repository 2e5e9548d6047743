#include "common.h"

CASE(into_the_sign) { shift<<<1, 1>>>(on_device<int>(1), 1, 31); }
