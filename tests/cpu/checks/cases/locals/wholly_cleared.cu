#include "common.h"

CASE(wholly_cleared) { RUN(tally, 10); }
