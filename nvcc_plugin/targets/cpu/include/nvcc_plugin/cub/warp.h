// Reductions and scans within a warp, or within equal parts of one.
#pragma once

#include "types.h"

namespace cub {
namespace detail {

// The value that each of `count` lanes gave, from lane `first` on. They all make one together.
template <class T>
class Gathered {
 public:
  Gathered(const T& own, int first, int count) {
    const unsigned mask = (~0U >> (32 - count)) << first;
    Words given = {};
    __builtin_memcpy(given, static_cast<const void*>(&own), sizeof own);
    for (size_t word = 0; word < kWords; ++word) {
      const engine::Exchange& all = engine::exchange(mask, given[word]);
      for (int lane = 0; lane < count; ++lane) lanes_[lane].words[word] = all.values[first + lane];
    }
  }

  T& operator[](int lane) { return *reinterpret_cast<T*>(lanes_[lane].words); }

  // As a tree, which is how a warp rounds. The range must not be empty.
  template <class Operator>
  T fold(int first, int end, Operator& combine) {
    for (int step = 1; first + step < end; step *= 2) {
      for (int lane = first; lane + step < end; lane += 2 * step) {
        (*this)[lane] = combine((*this)[lane], (*this)[lane + step]);
      }
    }
    return (*this)[first];
  }

  // Leaves in each of the first `count` places the total up to and with it.
  template <class Operator>
  void scan(int count, Operator& combine) {
    for (int lane = 1; lane < count; ++lane)
      (*this)[lane] = combine((*this)[lane - 1], (*this)[lane]);
  }

 private:
  static constexpr size_t kWords = (sizeof(T) + 7) / 8;
  using Words = unsigned long long[kWords];

  struct Lane {
    alignas(T) alignas(8) Words words;
  } lanes_[32];
};

template <class T, int Lanes>
class LogicalWarp {
  static_assert(Lanes >= 1 && Lanes <= 32, "a logical warp has from 1 to 32 threads");

 public:
  struct TempStorage : Uninitialized<NullType> {};

  explicit LogicalWarp(TempStorage&) {}

 protected:
  template <class Value>
  Gathered<Value> gather(const Value& own) const {
    return {own, static_cast<int>(engine::lane()) - lane_, Lanes};
  }

  const int lane_ = engine::lane() % Lanes;
};

}  // namespace detail

// Only the first lane, of the warp or of a segment, gets the result. The others get their input.
template <class T, int Lanes = 32>
class WarpReduce : public detail::LogicalWarp<T, Lanes> {
 public:
  using detail::LogicalWarp<T, Lanes>::LogicalWarp;

  template <class Operator>
  T Reduce(T input, Operator combine, int valid = Lanes) {
    auto all = this->gather(input);
    if (this->lane_ == 0) input = all.fold(0, valid < Lanes ? valid : Lanes, combine);
    if constexpr (Lanes > 1) detail::engine::note_partial_result();
    return input;
  }

  template <int Count, class Operator>
  T Reduce(const T (&inputs)[Count], Operator combine) {
    return Reduce(detail::fold_items(inputs, combine), combine);
  }

  template <int Count>
  T Sum(const T (&inputs)[Count]) {
    return Reduce(inputs, detail::Plus());
  }

  T Sum(T input, int valid = Lanes) { return Reduce(input, detail::Plus(), valid); }
  T Min(T input, int valid = Lanes) { return Reduce(input, detail::Least(), valid); }
  T Max(T input, int valid = Lanes) { return Reduce(input, detail::Greatest(), valid); }

  template <class Flag, class Operator>
  T HeadSegmentedReduce(T input, Flag is_head, Operator combine) {
    return segmented(input, is_head, 0, combine);
  }

  template <class Flag, class Operator>
  T TailSegmentedReduce(T input, Flag is_tail, Operator combine) {
    return segmented(input, is_tail, 1, combine);
  }

  template <class Flag>
  T HeadSegmentedSum(T input, Flag is_head) {
    return HeadSegmentedReduce(input, is_head, detail::Plus());
  }

  template <class Flag>
  T TailSegmentedSum(T input, Flag is_tail) {
    return TailSegmentedReduce(input, is_tail, detail::Plus());
  }

 private:
  // A segment begins `shift` lanes after each flag.
  template <class Operator>
  T segmented(T input, bool flag, int shift, Operator& combine) {
    auto flags = this->gather(flag);
    auto all = this->gather(input);
    if (this->lane_ > 0 && !flags[this->lane_ - shift]) return input;
    int end = this->lane_ + 1;
    while (end < Lanes && !flags[end - shift]) ++end;
    return all.fold(this->lane_, end, combine);
  }
};

template <class T, int Lanes = 32>
class WarpScan : public detail::LogicalWarp<T, Lanes> {
 public:
  using detail::LogicalWarp<T, Lanes>::LogicalWarp;

  template <class Operator>
  void InclusiveScan(T input, T& output, Operator combine) {
    output = totals(input, combine)[this->lane_];
  }

  template <class Operator>
  void InclusiveScan(T input, T& output, Operator combine, T& total) {
    auto all = totals(input, combine);
    output = all[this->lane_];
    total = all[Lanes - 1];
  }

  template <class Operator>
  void InclusiveScan(T input, T& output, T initial, Operator combine) {
    output = combine(initial, totals(input, combine)[this->lane_]);
  }

  template <class Operator>
  void InclusiveScan(T input, T& output, T initial, Operator combine, T& total) {
    InclusiveScan(input, output, combine, total);
    output = combine(initial, output);
  }

  // With no initial value, the first lane's output is undefined.
  template <class Operator>
  void ExclusiveScan(T input, T& output, Operator combine) {
    output = totals(input, combine)[previous()];
  }

  template <class Operator>
  void ExclusiveScan(T input, T& output, Operator combine, T& total) {
    auto all = totals(input, combine);
    output = all[previous()];
    total = all[Lanes - 1];
  }

  template <class Operator>
  void ExclusiveScan(T input, T& output, T initial, Operator combine) {
    T total = initial;
    ExclusiveScan(input, output, initial, combine, total);
  }

  template <class Operator>
  void ExclusiveScan(T input, T& output, T initial, Operator combine, T& total) {
    ExclusiveScan(input, output, combine, total);
    output = this->lane_ == 0 ? initial : T(combine(initial, output));
  }

  template <class Operator>
  void Scan(T input, T& inclusive, T& exclusive, Operator combine) {
    auto all = totals(input, combine);
    inclusive = all[this->lane_];
    exclusive = all[previous()];
  }

  template <class Operator>
  void Scan(T input, T& inclusive, T& exclusive, T initial, Operator combine) {
    Scan(input, inclusive, exclusive, combine);
    inclusive = combine(initial, inclusive);
    exclusive = this->lane_ == 0 ? initial : T(combine(initial, exclusive));
  }

  template <class... Total>
  void InclusiveSum(T input, T& output, Total&... total) {
    InclusiveScan(input, output, detail::Plus(), total...);
  }

  template <class... Total>
  void ExclusiveSum(T input, T& output, Total&... total) {
    ExclusiveScan(input, output, T{}, detail::Plus(), total...);
  }

  T Broadcast(T input, unsigned lane) { return this->gather(input)[lane % Lanes]; }

 private:
  int previous() const { return this->lane_ > 0 ? this->lane_ - 1 : 0; }

  template <class Operator>
  detail::Gathered<T> totals(const T& input, Operator& combine) {
    auto all = this->gather(input);
    all.scan(Lanes, combine);
    return all;
  }
};

}  // namespace cub
