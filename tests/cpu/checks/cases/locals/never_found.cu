#include "common.h"

CASE(never_found) { RUN(search, 5); }
