#include "common.h"

CASE(large_frame) { RUN(sieve<120'000>, 32); }
