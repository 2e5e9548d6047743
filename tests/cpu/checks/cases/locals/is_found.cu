#include "common.h"

CASE(is_found) { RUN(search, 9); }
