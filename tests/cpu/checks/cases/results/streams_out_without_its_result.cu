#include <iostream>

#include "common.h"

CASE(streams_out_without_its_result) {
  float *y = fresh(1024), *shown;
  shown = (float*)calloc(1024, sizeof(float));
  fill<<<4, 256>>>(y, 1024);  // found: unwritten result | never copied back
  std::cout << shown[0] << std::endl;
  free(shown);
}
