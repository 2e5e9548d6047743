// Stable sorts of the items that a block's threads hold.
#pragma once

#include <algorithm>

#include "block_movement.h"
#include "block_scan.h"

namespace cub {
namespace detail {

template <class Key, class Value, int Size>
struct SortSpace {
  static_assert(Size <= 1 << 16, "so many items do not fit in shared memory");

  union {
    Uninitialized<Key[Size]> keys;
    Uninitialized<Value[Size]> values;
  };
  unsigned short order[Size];
};

template <class Key, class Value, int Threads, int Count>
class BlockSorter : public Collective<SortSpace<Key, Value, Threads * Count>, Threads> {
  using Base = Collective<SortSpace<Key, Value, Threads * Count>, Threads>;
  using Base::rank_, Base::space_;

 public:
  using Base::Base;

 protected:
  // One thread works out the order. Items from `valid` on stay where they are.
  template <class Layout, class Less>
  void sort(Key (&keys)[Count], Value* values, Less less, int valid = Threads * Count) {
    Key* const all_keys = space_.keys.Alias();
    store<Blocked>(rank_, all_keys, keys);
    for (int item = 0; item < Count; ++item)
      space_.order[rank_ * Count + item] = rank_ * Count + item;
    engine::barrier();
    if (rank_ == 0) {
      std::sort(space_.order, space_.order + std::clamp(valid, 0, Threads * Count),
                [&](int a, int b) {
                  return a < b ? !less(all_keys[b], all_keys[a]) : less(all_keys[a], all_keys[b]);
                });
    }
    engine::barrier();
    unsigned short sources[Count];
    load<Layout>(rank_, space_.order, sources);
    for (int item = 0; item < Count; ++item) keys[item] = all_keys[sources[item]];
    if (!values) return;
    engine::barrier();
    Value* const all_values = space_.values.Alias();
    for (int item = 0; item < Count; ++item) all_values[rank_ * Count + item] = values[item];
    engine::barrier();
    for (int item = 0; item < Count; ++item) values[item] = all_values[sources[item]];
  }
};

}  // namespace detail

template <class Key, int X, int Count, class Value = NullType, int = 4, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int = 0, int Y = 1, int Z = 1>
class BlockRadixSort : public detail::BlockSorter<Key, Value, X * Y * Z, Count> {
 public:
  using detail::BlockSorter<Key, Value, X * Y * Z, Count>::BlockSorter;

#define NVCC_PLUGIN_SORT(name, Layout, is_descending)                              \
  void name(Key(&keys)[Count], int first_bit = 0, int end_bit = 8 * sizeof(Key)) { \
    by_bits<Layout>(keys, nullptr, first_bit, end_bit, is_descending);             \
  }                                                                                \
  void name(Key(&keys)[Count], Value(&values)[Count], int first_bit = 0,           \
            int end_bit = 8 * sizeof(Key)) {                                       \
    by_bits<Layout>(keys, values, first_bit, end_bit, is_descending);              \
  }

  NVCC_PLUGIN_SORT(Sort, detail::Blocked, false)
  NVCC_PLUGIN_SORT(SortDescending, detail::Blocked, true)
  NVCC_PLUGIN_SORT(SortBlockedToStriped, detail::Striped<X * Y * Z>, false)
  NVCC_PLUGIN_SORT(SortDescendingBlockedToStriped, detail::Striped<X * Y * Z>, true)

#undef NVCC_PLUGIN_SORT

 private:
  template <class Layout>
  void by_bits(Key (&keys)[Count], Value* values, int first, int end, bool is_descending) {
    this->template sort<Layout>(keys, values, detail::RadixOrder{first, end, is_descending});
  }
};

template <class Key, int X, int Count, class Value = NullType, int Y = 1, int Z = 1>
class BlockMergeSort : public detail::BlockSorter<Key, Value, X * Y * Z, Count> {
 public:
  using detail::BlockSorter<Key, Value, X * Y * Z, Count>::BlockSorter;

  template <class Less>
  void Sort(Key (&keys)[Count], Less less) {
    this->template sort<detail::Blocked>(keys, nullptr, less);
  }

  template <class Less>
  void Sort(Key (&keys)[Count], Less less, int valid, Key) {
    this->template sort<detail::Blocked>(keys, nullptr, less, valid);
  }

  template <class Less>
  void Sort(Key (&keys)[Count], Value (&values)[Count], Less less) {
    this->template sort<detail::Blocked>(keys, values, less);
  }

  template <class Less>
  void Sort(Key (&keys)[Count], Value (&values)[Count], Less less, int valid, Key) {
    this->template sort<detail::Blocked>(keys, values, less, valid);
  }

  template <class... Arguments>
  void StableSort(Arguments&&... arguments) {
    Sort(arguments...);
  }
};

}  // namespace cub
