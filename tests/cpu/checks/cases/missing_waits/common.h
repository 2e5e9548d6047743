#pragma once

#include "../cases.h"

int sink;

__global__ void fill(int* values, int value) { values[blockIdx.x * blockDim.x + threadIdx.x] = value; }
__global__ void copy(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void count(int* total) { atomicAdd(total, 1); }
