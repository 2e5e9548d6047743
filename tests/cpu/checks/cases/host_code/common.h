#pragma once

#include "../cases.h"

// Its size must not cost any case its check.
__device__ char workspace[2 << 20];

struct Eraser {
  __host__ __device__ virtual void clear(int* out) const { *out = 0; }
};

void finish(int* value) { *value += 10; }

struct Shape {
  __host__ __device__ virtual int area() const { return 1; }
};

struct Task {
  int (*step)(int);
};

struct Job {
  int input;
  Task task;
  double weights[3];
};

__host__ __device__ int twice(int value) { return 2 * value; }

__global__ void measure(const Shape* shape, int* out) { *out = shape->area(); }  // found by object_*

Job* job_on_device() {
  Job job = {3, {twice}}, *copy = on_device<Job>(1);
  cudaMemcpy(copy, &job, sizeof job, cudaMemcpyHostToDevice);
  return copy;
}
