#include "common.h"

CASE(store_on_the_right_edge) { spend(22), store<<<dim3(40, 40), 32>>>(on_device(8), 8, {39, 17}); }
