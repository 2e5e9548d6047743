#include "common.h"

struct Padded {
  double weight;
  char tag;
};

__global__ void label(Padded* items, int n) {
  if (index_in_grid() < n) items[index_in_grid()].weight = 1, items[index_in_grid()].tag = 2;
}

CASE(padded_structs) {
  Padded* items = fresh<Padded>(512);
  label<<<2, 256>>>(items, 512);
  fetch(items, 512);
}
