#include "common.h"

CASE(never_fetched) { fill<<<3, 256>>>(fresh(1000), 1000); }
