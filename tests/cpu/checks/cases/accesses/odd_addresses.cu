#include "common.h"

struct __attribute__((packed)) Packed {
  char tag;
  int value;
};

__global__ void unpack(const Packed* all, int* out) { out[threadIdx.x] = all[threadIdx.x].value; }
__global__ void copy_word(const char* bytes, int* out) { memcpy(out, bytes + 3, sizeof *out); }

CASE(odd_addresses) {
  unpack<<<1, 8>>>(on_device<Packed>(8), on_device(8));
  copy_word<<<1, 1>>>(on_device<char>(8), on_device(1));
}
