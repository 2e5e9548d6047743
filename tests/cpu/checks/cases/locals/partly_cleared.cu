#include "common.h"

CASE(partly_cleared) { RUN(tally, 9); }
