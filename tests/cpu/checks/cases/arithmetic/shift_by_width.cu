#include "common.h"

CASE(shift_by_width) { shift<<<1, 1>>>(on_device<unsigned>(1), 1U, 32); }
