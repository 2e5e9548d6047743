#pragma once

#include "../cases.h"

template <class To, class From>
__global__ void convert(To* out, From value) {
  *out = value;  // found by convert_*: undefined conversion | GPU usually gives
}

template <class To, class From>
void run_conversion(From value) {
  convert<<<1, 1>>>(on_device<To>(1), value);
}

template <class T>
__global__ void shift(T* out, T value, int count) {
  *out = value << count;  // found by shift_*: undefined shift | undefined
}

__device__ void add_plainly(int* total) {
  *total += 1;  // found by pointer_race: global-memory race | atomic
}

__device__ void add_atomically(int* total) { atomicAdd(total, 1); }
__device__ void (*adders[])(int*) = {add_plainly, add_atomically};

__global__ void call_pointer(int* total, int which) { adders[which](total); }
