// Says of a C++ type what Python needs to know to pass it.
#pragma once
#pragma GCC system_header  // It names the vector types that CUDA 13 has deprecated.

#include <type_traits>
#include <utility>

#include "nvcc_plugin_entry.h"

struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;

namespace nvcc_plugin {
namespace glue {

constexpr int kMostAxes = 8;

// A value is `extents` of scalars: a float4[3] has the extents 3 and 4. For a pointer, all but
// `is_pointer` is about what it points to.
struct Type {
  Word scalar_kind = '?';
  Word scalar_bytes = 0;
  Word alignment_bytes = 1;
  Word is_pointer = 0;
  Word is_const = 0;
  Word extents[kMostAxes] = {};
  Word is_enum = 0;
};

template <class>
struct Of {};

template <int kRank>
struct Preference : Preference<kRank - 1> {};

template <>
struct Preference<0> {};

using Best = Preference<3>;

constexpr Type repeated(Type type, Word extent) {
  if (type.extents[kMostAxes - 1]) return {};
  for (int axis = kMostAxes - 1; axis > 0; --axis) type.extents[axis] = type.extents[axis - 1];
  type.extents[0] = extent;
  return type;
}

// void, or a struct that is only declared.
template <class Value>
constexpr Type type_of(Of<Value>, Preference<0>) {
  return {std::is_function<Value>::value ? Word('?') : Word('v')};
}

template <class Value, class = std::enable_if_t<!std::is_function<Value>::value>,
          Word kBytes = sizeof(Value)>
constexpr Type type_of(Of<Value>, Preference<1>) {
  const char kind = std::is_same<Value, bool>::value       ? 'b'
                    : std::is_same<Value, char>::value     ? 'c'
                    : std::is_floating_point<Value>::value ? 'f'
                    : std::is_signed<Value>::value         ? 'i'
                    : std::is_unsigned<Value>::value       ? 'u'
                    : std::is_pointer<Value>::value        ? 'u'
                    : std::is_polymorphic<Value>::value    ? '?'
                    : std::is_class<Value>::value          ? 's'
                    : std::is_union<Value>::value          ? 's'
                                                           : '?';
  return {Word(kind), kBytes, alignof(Value)};
}

template <class Value, class = std::enable_if_t<std::is_enum<Value>::value>>
constexpr Type type_of(Of<Value>, Preference<2>) {
  Type type = type_of(Of<std::underlying_type_t<Value>>(), Best());
  type.is_enum = 1;
  return type;
}

// std::complex and its kin.
template <class Value, class Part = typename Value::value_type>
constexpr auto type_of(Of<Value>, Preference<2>) -> decltype(std::declval<Value>().imag(), Type()) {
  return {'f', sizeof(Part), alignof(Value), 0, 0, {2}};
}

template <class Value, size_t kExtent>
constexpr Type type_of(Of<Value[kExtent]>, Best) {
  return repeated(type_of(Of<Value>(), Best()), kExtent);
}

constexpr Type type_of(Of<__half>, Best) { return {'f', 2, 2}; }
constexpr Type type_of(Of<__half2>, Best) { return {'f', 2, 4, 0, 0, {2}}; }
constexpr Type type_of(Of<__nv_bfloat16>, Best) { return {'g', 2, 2}; }
constexpr Type type_of(Of<__nv_bfloat162>, Best) { return {'g', 2, 4, 0, 0, {2}}; }

template <class... Listed>
struct Among {
  template <class Value>
  static constexpr bool holds() {
    const bool matches[] = {std::is_same<Value, Listed>::value...};
    for (bool match : matches) {
      if (match) return true;
    }
    return false;
  }
};

#define NVCC_PLUGIN_VECTORS_OF(stem) stem##1, stem##2, stem##3, stem##4
using Vectors = Among<NVCC_PLUGIN_VECTORS_OF(char), NVCC_PLUGIN_VECTORS_OF(uchar),
                      NVCC_PLUGIN_VECTORS_OF(short), NVCC_PLUGIN_VECTORS_OF(ushort),
                      NVCC_PLUGIN_VECTORS_OF(int), NVCC_PLUGIN_VECTORS_OF(uint),
                      NVCC_PLUGIN_VECTORS_OF(long), NVCC_PLUGIN_VECTORS_OF(ulong),
                      NVCC_PLUGIN_VECTORS_OF(longlong), NVCC_PLUGIN_VECTORS_OF(ulonglong),
                      NVCC_PLUGIN_VECTORS_OF(float), NVCC_PLUGIN_VECTORS_OF(double),
#if CUDART_VERSION >= 13000
                      long4_16a, long4_32a, ulong4_16a, ulong4_32a, longlong4_16a, longlong4_32a,
                      ulonglong4_16a, ulonglong4_32a, double4_16a, double4_32a,
#endif
                      dim3>;
#undef NVCC_PLUGIN_VECTORS_OF

template <class Value, class = std::enable_if_t<Vectors::holds<Value>()>>
constexpr Type type_of(Of<Value>, Best) {
  Type type = type_of(Of<decltype(Value::x)>(), Best());
  type.alignment_bytes = alignof(Value);
  return repeated(type, sizeof(Value) / type.scalar_bytes);
}

template <class Value>
constexpr Type stored(Of<Value>) {
  Type type = type_of(Of<std::remove_cv_t<Value>>(), Best());
  type.is_const = std::is_const<Value>::value;
  return type;
}

template <class Value>
constexpr Type passed(Of<Value>) {
  return std::is_reference<Value>::value ? Type() : stored(Of<std::decay_t<Value>>());
}

constexpr Type passed(Of<void>) { return {'v'}; }

template <class Value>
constexpr Type passed(Of<Value*>) {
  Type type = stored(Of<Value>());
  type.is_pointer = 1;
  return type;
}

}  // namespace glue
}  // namespace nvcc_plugin
