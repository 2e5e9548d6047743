// Stable sorts of a whole range.
#pragma once

#include "device.h"
#include "nvcc_plugin/parallel/sort.h"

namespace cub {
namespace detail {

// Where there are only keys, both `Values` are a null NullType*.
template <class Keys, class KeysOut, class Values, class ValuesOut, class Less>
cudaError_t sort(void* storage, size_t& bytes, Call call, Keys keys, KeysOut keys_out,
                 Values values, ValuesOut values_out, Index count, Less less) {
  using Item = parallel::Keyed<ValueOf<Keys>, ValueOf<Values>>;
  constexpr bool kHasValues = !std::is_same_v<ValueOf<Values>, NullType>;
  const auto load = [=](Index index) mutable {
    if constexpr (kHasValues) {
      return Item{*(keys + index), *(values + index)};
    } else {
      return Item{*(keys + index), {}};
    }
  };
  const auto store = [=](Index index, Item& item) mutable {
    *(keys_out + index) = item.key;
    if constexpr (kHasValues) *(values_out + index) = item.value;
  };
  const auto by_key = [=](Item& a, Item& b) mutable { return less(a.key, b.key); };
  return with_storage<Item>(storage, bytes, 2 * count, [&](Item* space) {
    return parallel::sort(call, count, space, load, by_key, store);
  });
}

inline constexpr NullType* kNoValues = nullptr;

}  // namespace detail

struct DeviceRadixSort {
// A DoubleBuffer's result may be in either half, so programs must ask it which. Here it is the
// other.
#define NVCC_PLUGIN_SORTS(Order, is_descending)                                                    \
  template <class Key, class Value>                                                                \
  static cudaError_t SortPairs##Order(                                                             \
      void* storage, size_t& bytes, const Key* keys, Key* keys_out, const Value* values,           \
      Value* values_out, detail::Index count, int first_bit = 0, int end_bit = 8 * sizeof(Key),    \
      cudaStream_t stream = nullptr) {                                                             \
    return detail::sort(storage, bytes, {"cub::DeviceRadixSort", stream}, keys, keys_out, values,  \
                        values_out, count, detail::RadixOrder{first_bit, end_bit, is_descending}); \
  }                                                                                                \
  template <class Key, class Value>                                                                \
  static cudaError_t SortPairs##Order(void* storage, size_t& bytes, DoubleBuffer<Key>& keys,       \
                                      DoubleBuffer<Value>& values, detail::Index count,            \
                                      int first_bit = 0, int end_bit = 8 * sizeof(Key),            \
                                      cudaStream_t stream = nullptr) {                             \
    const cudaError_t status =                                                                     \
        SortPairs##Order(storage, bytes, keys.Current(), keys.Alternate(), values.Current(),       \
                         values.Alternate(), count, first_bit, end_bit, stream);                   \
    if (storage && status == cudaSuccess) keys.selector ^= 1, values.selector ^= 1;                \
    return status;                                                                                 \
  }                                                                                                \
  template <class Key>                                                                             \
  static cudaError_t SortKeys##Order(                                                              \
      void* storage, size_t& bytes, const Key* keys, Key* keys_out, detail::Index count,           \
      int first_bit = 0, int end_bit = 8 * sizeof(Key), cudaStream_t stream = nullptr) {           \
    return SortPairs##Order(storage, bytes, keys, keys_out, detail::kNoValues, detail::kNoValues,  \
                            count, first_bit, end_bit, stream);                                    \
  }                                                                                                \
  template <class Key>                                                                             \
  static cudaError_t SortKeys##Order(                                                              \
      void* storage, size_t& bytes, DoubleBuffer<Key>& keys, detail::Index count,                  \
      int first_bit = 0, int end_bit = 8 * sizeof(Key), cudaStream_t stream = nullptr) {           \
    DoubleBuffer<NullType> values;                                                                 \
    return SortPairs##Order(storage, bytes, keys, values, count, first_bit, end_bit, stream);      \
  }

  NVCC_PLUGIN_SORTS(, false)
  NVCC_PLUGIN_SORTS(Descending, true)

#undef NVCC_PLUGIN_SORTS
};

struct DeviceMergeSort {
  template <class Keys, class Values, class KeysOut, class ValuesOut, class Less>
  static cudaError_t SortPairsCopy(void* storage, size_t& bytes, Keys keys, Values values,
                                   KeysOut keys_out, ValuesOut values_out, detail::Index count,
                                   Less less, cudaStream_t stream = nullptr) {
    return detail::sort(storage, bytes, {"cub::DeviceMergeSort", stream}, keys, keys_out, values,
                        values_out, count, less);
  }

#define NVCC_PLUGIN_SORTS(Stable)                                                              \
  template <class Keys, class Values, class Less>                                              \
  static cudaError_t Stable##SortPairs(void* storage, size_t& bytes, Keys keys, Values values, \
                                       detail::Index count, Less less,                         \
                                       cudaStream_t stream = nullptr) {                        \
    return SortPairsCopy(storage, bytes, keys, values, keys, values, count, less, stream);     \
  }                                                                                            \
  template <class Keys, class KeysOut, class Less>                                             \
  static cudaError_t Stable##SortKeysCopy(void* storage, size_t& bytes, Keys keys,             \
                                          KeysOut keys_out, detail::Index count, Less less,    \
                                          cudaStream_t stream = nullptr) {                     \
    return SortPairsCopy(storage, bytes, keys, detail::kNoValues, keys_out, detail::kNoValues, \
                         count, less, stream);                                                 \
  }                                                                                            \
  template <class Keys, class Less>                                                            \
  static cudaError_t Stable##SortKeys(void* storage, size_t& bytes, Keys keys,                 \
                                      detail::Index count, Less less,                          \
                                      cudaStream_t stream = nullptr) {                         \
    return SortKeysCopy(storage, bytes, keys, keys, count, less, stream);                      \
  }

  NVCC_PLUGIN_SORTS()
  NVCC_PLUGIN_SORTS(Stable)

#undef NVCC_PLUGIN_SORTS
};

}  // namespace cub
