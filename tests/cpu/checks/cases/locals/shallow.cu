#include "common.h"

CASE(shallow) { RUN(recurse, 20); }
