#include "common.h"

CASE(partial_by_one) { sum<<<1, 31>>>(on_device(1)); }
