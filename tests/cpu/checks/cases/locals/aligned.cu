#include "common.h"

CASE(aligned) { RUN(store_vector, 4); }
