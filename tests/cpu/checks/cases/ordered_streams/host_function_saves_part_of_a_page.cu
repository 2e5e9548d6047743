#include "common.h"

void save(void* values) { REQUIRE(fwrite(values, 4, 1, tmpfile()) == 1 && *static_cast<int*>(values) == 4); }

CASE(host_function_saves_part_of_a_page) {
  int* values = pinned(64);
  fill<<<1, 32>>>(values, 4);
  cudaLaunchHostFunc(0, save, values);
}
