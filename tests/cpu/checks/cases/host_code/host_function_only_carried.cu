#include "common.h"

struct Errand {
  void (*done)(int*);
  int value;
};

__global__ void hand_back(Errand errand, Errand* errands) {
  errands[1] = errand;
  errands[2] = errands[0];
  errands[3].done = errands[0].done;
  errands[3].value = errands[0].done != nullptr && errands[0].done == errand.done;
}

CASE(host_function_only_carried) {
  Errand* errands = managed<Errand>(4);
  errands[0] = {finish, 1};
  hand_back<<<1, 1>>>({finish, 1}, errands);
  cudaDeviceSynchronize();
  for (Errand* errand = errands; errand != errands + 4; ++errand) {
    REQUIRE(errand->done == finish);
    errand->done(&errand->value);
    REQUIRE(errand->value == 11);
  }
}
