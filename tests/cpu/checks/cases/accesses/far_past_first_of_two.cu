#include "common.h"

CASE(far_past_first_of_two) {
  int* values = on_device(120);
  stride<<<1, 2>>>(values, 250, on_device(7));
}
