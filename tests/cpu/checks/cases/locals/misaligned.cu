#include "common.h"

CASE(misaligned) { RUN(store_vector, 1); }
