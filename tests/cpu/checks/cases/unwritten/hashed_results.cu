#include "common.h"

CASE(hashed_results) { scale_and_drop<<<512, 256>>>(on_device<unsigned>(512 * 256), 1U, 2654435761U); }
