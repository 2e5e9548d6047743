#include "common.h"

CASE(pointer_race) { call_pointer<<<2, 32>>>(on_device(1), 0); }
