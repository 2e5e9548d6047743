#include "common.h"

__managed__ int answer;

__global__ void reply() { answer = 42; }

CASE(read_variable) {
  reply<<<1, 1>>>();  // other
  sink = answer;      // found: missing synchronisation
}
