// What one warp's memory instruction costs on a GPU.
#pragma once

#include <stdint.h>

namespace nvcc_plugin::checks {

struct Cost {
  long long requests = 0;
  long long sectors = 0;
  long long ideal_sectors = 0;
  long long conflicts = 0;
  long long collisions = 0;
  long long merged = 0;       // The requests that stand for several of the source's.
  long long executions = 0;   // By a warp, of any instruction.
  long long lanes = 0;        // Those that took part, summed over the executions.
  long long divergences = 0;  // The executions after which its lanes went different ways.

  Cost& operator+=(const Cost& other) {
    requests += other.requests;
    sectors += other.sectors;
    ideal_sectors += other.ideal_sectors;
    conflicts += other.conflicts;
    collisions += other.collisions;
    merged += other.merged;
    executions += other.executions;
    lanes += other.lanes;
    divergences += other.divergences;
    return *this;
  }
};

struct Request {
  Request() {}  // Not even a vector is to spend time on clearing the addresses.

  unsigned warp = 0;
  unsigned lanes = 0;
  unsigned width = 0;  // Bytes for each lane: 16 at most.
  uintptr_t addresses[32];

  // To the bytes that follow.
  void advance() {
    for (unsigned rest = lanes; rest; rest &= rest - 1) addresses[__builtin_ctz(rest)] += width;
  }
};

Cost global_cost(const Request& request);
Cost shared_cost(const Request& request);
Cost constant_cost(const Request& request);

// The lanes, beyond the first, that want the most wanted address. Atomics there take turns.
unsigned collisions_in(const Request& request);

}  // namespace nvcc_plugin::checks
