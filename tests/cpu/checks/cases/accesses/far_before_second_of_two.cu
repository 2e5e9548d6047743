#include "common.h"

CASE(far_before_second_of_two) {
  on_device(7);
  stride<<<1, 2>>>(on_device(120), -100, nullptr);
}
