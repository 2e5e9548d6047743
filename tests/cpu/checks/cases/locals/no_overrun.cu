#include "common.h"

CASE(no_overrun) { RUN(gather, 4); }
