#include "common.h"

CASE(short_in_managed_memory) {
  twice<<<1, 256>>>(managed<float>(999), managed<float>(999), 999);  // found: unwritten result | 743
}
