// CUB's small types, and what its primitives share.
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>

#include <iterator>
#include <limits>
#include <type_traits>

#include "nvcc_plugin/libraries/misuse.h"

namespace cub {

struct NullType {};

template <class KeyType, class ValueType>
struct KeyValuePair {
  using Key = KeyType;
  using Value = ValueType;

  KeyValuePair() = default;
  KeyValuePair(const Key& its_key, const Value& its_value) : key(its_key), value(its_value) {}

  bool operator==(const KeyValuePair& other) const {
    return key == other.key && value == other.value;
  }
  bool operator!=(const KeyValuePair& other) const { return !(*this == other); }

  Key key;
  Value value;
};

template <class T>
struct DoubleBuffer {
  DoubleBuffer() = default;
  DoubleBuffer(T* current, T* alternate) : d_buffers{current, alternate} {}

  T* Current() { return d_buffers[selector]; }
  T* Alternate() { return d_buffers[selector ^ 1]; }

  T* d_buffers[2] = {};
  int selector = 0;
};

template <class T>
struct Uninitialized {
  T& Alias() { return *reinterpret_cast<T*>(bytes); }

  alignas(T) char bytes[sizeof(T)];
};

// Of equal values, these two take the one with the lower key.
struct ArgMin {
  template <class Pair>
  Pair operator()(const Pair& a, const Pair& b) const {
    return b.value < a.value || (b.value == a.value && b.key < a.key) ? b : a;
  }
};

struct ArgMax {
  template <class Pair>
  Pair operator()(const Pair& a, const Pair& b) const {
    return b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a;
  }
};

inline cudaError_t Debug(cudaError_t error, [[maybe_unused]] const char* file,
                         [[maybe_unused]] int line, bool is_printed) {
  if (error && is_printed) {
    fprintf(stderr, "CUDA error %d [%s, %d]: %s\n", error, file, line, cudaGetErrorString(error));
  }
  return error;
}

#ifdef CUB_STDERR
#define CubDebug(call) ::cub::Debug(static_cast<cudaError_t>(call), __FILE__, __LINE__, true)
#else
#define CubDebug(call) ::cub::Debug(static_cast<cudaError_t>(call), __FILE__, __LINE__, false)
#endif
#define CubDebugExit(call) \
  if (CubDebug(call)) exit(1)

namespace detail {

namespace engine = ::nvcc_plugin::engine;

struct Plus {
  template <class A, class B>
  auto operator()(const A& a, const B& b) const {
    return a + b;
  }
};

struct Least {
  template <class T>
  T operator()(const T& a, const T& b) const {
    return b < a ? b : a;
  }
};

struct Greatest {
  template <class T>
  T operator()(const T& a, const T& b) const {
    return a < b ? b : a;
  }
};

struct Equal {
  template <class A, class B>
  bool operator()(const A& a, const B& b) const {
    return a == b;
  }
};

// A key's bits from `first` to `end`, arranged so that unsigned order is the order of a radix sort.
template <class Key>
unsigned long long radix_of(const Key& key, int first, int end, bool is_descending) {
  static_assert(std::is_arithmetic_v<Key> || (std::is_class_v<Key> && sizeof(Key) == 2),
                "a radix sort of keys that are not numbers needs a GPU");
  static_assert(sizeof(Key) <= 8, "a radix sort of keys of more than 64 bits needs a GPU");
  constexpr unsigned long long kSign = 1ULL << (8 * sizeof(Key) - 1);
  unsigned long long bits = 0;
  const Key copy = key;
  __builtin_memcpy(&bits, &copy, sizeof copy);
  if constexpr (!std::is_integral_v<Key>) {
    bits = bits > kSign ? ~bits : bits | kSign;  // The two zeros are equal.
  } else if constexpr (std::is_signed_v<Key>) {
    bits ^= kSign;
  }
  if (end <= first) return 0;
  return ((is_descending ? ~bits : bits) >> first) & (~0ULL >> (64 - (end - first)));
}

struct RadixOrder {
  template <class Key>
  bool operator()(const Key& a, const Key& b) const {
    return radix_of(a, first, end, is_descending) < radix_of(b, first, end, is_descending);
  }

  int first, end;
  bool is_descending;
};

template <class T, int Count, class Operator>
T fold_items(const T (&items)[Count], Operator& combine) {
  T total = items[0];
  for (int item = 1; item < Count; ++item) total = combine(total, items[item]);
  return total;
}

// What a block-wide primitive keeps: shared memory, which is the caller's or else its own.
template <class Space, int Threads, bool IsForWarp = false>
class Collective {
 public:
  struct TempStorage : Uninitialized<Space> {};

  Collective() : Collective(private_storage()) {}
  Collective(TempStorage& storage) : space_(storage.Alias()) {
    if (!IsForWarp && rank_ >= Threads) engine::report_misuse("collective too narrow");
  }

 protected:
  static constexpr int kThreads = Threads;

  Space& space_;
  const int rank_ = engine::thread_rank();

 private:
  static TempStorage& private_storage() {
    static thread_local TempStorage& storage =
        engine::shared_variable<TempStorage>("CUB's storage");
    return storage;
  }
};

}  // namespace detail

// CUB 3 has dropped these, but programs for CUDA 12 are full of them.
using Sum = detail::Plus;
using Min = detail::Least;
using Max = detail::Greatest;
using Equality = detail::Equal;

}  // namespace cub
