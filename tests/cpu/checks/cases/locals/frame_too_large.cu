#include "common.h"

CASE(frame_too_large) { RUN(sieve<200'000>, 32); }  // error: too much local memory | 800,000 bytes
