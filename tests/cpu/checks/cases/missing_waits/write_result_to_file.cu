#include "common.h"

CASE(write_result_to_file) {
  int* values = managed(4096);
  FILE* file = tmpfile();
  fill<<<16, 256>>>(values, 1);                              // other
  REQUIRE(fwrite(values, sizeof(int), 4096, file) == 4096);  // found: missing synchronisation
}
