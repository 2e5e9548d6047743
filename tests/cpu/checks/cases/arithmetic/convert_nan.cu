#include "common.h"

CASE(convert_nan) { run_conversion<long long>(NAN); }
