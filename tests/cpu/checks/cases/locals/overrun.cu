#include "common.h"

CASE(overrun) { RUN(gather, 5); }
