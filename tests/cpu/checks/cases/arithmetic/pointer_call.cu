#include "common.h"

CASE(pointer_call) { call_pointer<<<2, 32>>>(on_device(1), 1); }
