#include "common.h"

CASE(fraction_below_zero) { run_conversion<unsigned>(-0.5F); }
