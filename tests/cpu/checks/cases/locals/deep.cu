#include "common.h"

CASE(deep) { RUN(recurse, 500); }
