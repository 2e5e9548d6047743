#include "common.h"

struct Sink {
  __device__ virtual void add(int* total) const {
    ++*total;  // found: global-memory race | atomic
  }
};

__global__ void make_sink(Sink** sink) { *sink = new Sink; }
__global__ void call_virtual(Sink** sink, int* total) { (*sink)->add(total); }

CASE(virtual_race) {
  Sink** sink = on_device<Sink*>(1);
  make_sink<<<1, 1>>>(sink);
  call_virtual<<<2, 32>>>(sink, on_device(1));
}
