#include "common.h"

CASE(convert_large) { run_conversion<int>(3e9); }
