#include "common.h"

CASE(store_in_the_first_block) { spend(22), store<<<5000, 32>>>(on_device(8), 8, {0, 0}); }
