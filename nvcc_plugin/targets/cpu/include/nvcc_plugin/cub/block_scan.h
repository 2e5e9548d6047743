// Scans across a block. Every algorithm is carried out in the same way.
#pragma once

#include "warp.h"

namespace cub {

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

namespace detail {

template <class T, int Threads>
struct ScanSpace {
  T of_warp[(Threads + 31) / 32];
  T prefix;
};

}  // namespace detail

// Each scan takes one item or an array of them. After its operator may come a variable for the
// block's total, or a function from that total to the prefix of the whole block.
template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1>
class BlockScan : public detail::Collective<detail::ScanSpace<T, X * Y * Z>, X * Y * Z> {
  using Base = detail::Collective<detail::ScanSpace<T, X * Y * Z>, X * Y * Z>;
  using Base::kThreads, Base::rank_, Base::space_;

  template <class Operator>
  using IfOperator = std::enable_if_t<std::is_invocable_v<Operator&, T&, T&>>;

 public:
  using Base::Base;

  template <class Input, class Output, class Operator, class = IfOperator<Operator>, class... Last>
  void InclusiveScan(Input&& input, Output& output, Operator combine, Last&... last) {
    scan<true>(input, output, nullptr, combine, last...);
  }

  template <class Input, class Output, class Operator, class = IfOperator<Operator>, class... Last>
  void InclusiveScan(Input&& input, Output& output, T initial, Operator combine, Last&... last) {
    scan<true>(input, output, &initial, combine, last...);
  }

  // With no initial value and no prefix, the block's first output is undefined.
  template <class Input, class Output, class Operator, class = IfOperator<Operator>, class... Last>
  void ExclusiveScan(Input&& input, Output& output, Operator combine, Last&... last) {
    scan<false>(input, output, nullptr, combine, last...);
  }

  template <class Input, class Output, class Operator, class = IfOperator<Operator>, class... Last>
  void ExclusiveScan(Input&& input, Output& output, T initial, Operator combine, Last&... last) {
    scan<false>(input, output, &initial, combine, last...);
  }

  template <class Input, class Output, class... Last>
  void InclusiveSum(Input&& input, Output& output, Last&... last) {
    InclusiveScan(input, output, detail::Plus(), last...);
  }

  template <class Input, class Output, class... Last>
  void ExclusiveSum(Input&& input, Output& output, Last&... last) {
    ExclusiveScan(input, output, T{}, detail::Plus(), last...);
  }

 private:
  template <bool IsInclusive, class Operator, class... Last>
  void scan(T input, T& output, const T* initial, Operator& combine, Last&... last) {
    T items[] = {input};
    scan<IsInclusive>(items, items, initial, combine, last...);
    output = items[0];
  }

  template <bool IsInclusive, int Count, class Operator, class... Last>
  void scan(const T (&input)[Count], T (&output)[Count], const T* initial, Operator& combine,
            Last&... last) {
    T own = detail::fold_items(input, combine);
    T total = own, before = own;
    scan_threads(own, before, total, combine);
    ((initial = conclude(total, initial, last)), ...);
    if (initial) before = rank_ == 0 ? *initial : T(combine(*initial, before));
    for (int item = 0; item < Count; ++item) {
      const bool is_start = rank_ == 0 && item == 0 && !initial;
      const T with = is_start ? input[0] : T(combine(before, input[item]));
      output[item] = IsInclusive ? with : before;
      before = with;
    }
  }

  // The first thread's `before` is left as it is.
  template <class Operator>
  void scan_threads(const T& own, T& before, T& total, Operator& combine) {
    const int warp = rank_ / 32, lane = rank_ % 32;
    const int lanes = kThreads - 32 * warp < 32 ? kThreads - 32 * warp : 32;
    detail::Gathered<T> all(own, 0, lanes);
    all.scan(lane + 1, combine);
    if (lane > 0) before = all[lane - 1];
    if (lane == lanes - 1) space_.of_warp[warp] = all[lane];
    detail::engine::barrier();
    total = space_.of_warp[0];
    for (int other = 1; 32 * other < kThreads; ++other) {
      if (other == warp) before = lane > 0 ? T(combine(total, before)) : total;
      total = combine(total, space_.of_warp[other]);
    }
  }

  // These two return what comes before the whole block.
  const T* conclude(const T& total, const T* initial, T& wanted) { return wanted = total, initial; }

  template <class Callback>
  const T* conclude(const T& total, const T*, Callback& prefix_for) {
    if (rank_ < 32) {
      const T prefix = prefix_for(total);
      if (rank_ == 0) space_.prefix = prefix;
    }
    detail::engine::barrier();
    return &space_.prefix;
  }
};

}  // namespace cub
