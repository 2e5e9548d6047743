// A reduction across a block. Every algorithm is carried out in the same way.
#pragma once

#include "warp.h"

namespace cub {

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS,
  BLOCK_REDUCE_WARP_REDUCTIONS_NONDETERMINISTIC,
};

// Only the first thread gets the result.
template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1>
class BlockReduce : public detail::Collective<T[(X * Y * Z + 31) / 32], X * Y * Z> {
  using Base = detail::Collective<T[(X * Y * Z + 31) / 32], X * Y * Z>;
  using Base::kThreads, Base::rank_, Base::space_;

 public:
  using Base::Base;

  template <class Operator>
  T Reduce(T input, Operator combine, int valid = kThreads) {
    if (valid > kThreads) valid = kThreads;
    if (rank_ == 0 && valid > int(blockDim.x * blockDim.y * blockDim.z)) {
      detail::engine::report_misuse("collective too wide");
    }
    const int first = rank_ / 32 * 32;
    detail::Gathered<T> warp(input, 0, kThreads - first < 32 ? kThreads - first : 32);
    if (rank_ == first && first < valid) {
      input = warp.fold(0, valid - first < 32 ? valid - first : 32, combine);
      if (first > 0) space_[first / 32] = input;
    }
    detail::engine::barrier();
    for (int other = 1; rank_ == 0 && 32 * other < valid; ++other) {
      input = combine(input, space_[other]);
    }
    detail::engine::note_partial_result();
    return input;
  }

  template <int Count, class Operator>
  T Reduce(T (&inputs)[Count], Operator combine) {
    return Reduce(detail::fold_items(inputs, combine), combine);
  }

  T Sum(T input, int valid = kThreads) { return Reduce(input, detail::Plus(), valid); }

  template <int Count>
  T Sum(T (&inputs)[Count]) {
    return Reduce(inputs, detail::Plus());
  }
};

}  // namespace cub
