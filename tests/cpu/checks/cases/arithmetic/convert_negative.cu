#include "common.h"

CASE(convert_negative) { run_conversion<unsigned char>(-40.0F); }
