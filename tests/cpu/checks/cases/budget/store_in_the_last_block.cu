#include "common.h"

CASE(store_in_the_last_block) { spend(22), store<<<5000, 32>>>(on_device(8), 8, {4999, 0}); }
