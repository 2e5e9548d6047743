#include "common.h"

void fill_on_host(float* values, int count) {
  for (int i = 0; i < count; ++i) values[i] = 1;
}

void set(float& value) { value = 1; }

CASE(prints_only_the_hosts_result) {
  float by_pointer[8], by_reference[8], by_alias[8], by_scan[8];
  float one;
  int never_changed = 0;
  fill<<<4, 256>>>(fresh(1024), 1024);
  fill_on_host(by_pointer, 8);
  set(by_reference[0]), set(one);
  float& first = by_alias[0];
  first = 1;
  sscanf("1", "%f", &by_scan[0]);
  printf("%g %g %g %g %g %d\n", by_pointer[0], by_reference[0], by_alias[0], by_scan[0], one, never_changed);
}
