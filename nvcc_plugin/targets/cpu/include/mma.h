// The tensor core API, written from "Warp Matrix Functions" in CUDA's programming guide.
#pragma once

#include <float.h>

#include <type_traits>

#include "cuda_bf16.h"
#include "nvcc_plugin/libraries/tensor_core.h"
#include "nvcc_plugin/libraries/tf32.h"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;

namespace precision {
struct tf32;
}

// Empty, so that each sub-byte type is refused by its own name.
namespace experimental::precision {}

enum layout_t { mem_row_major, mem_col_major };

}  // namespace nvcuda::wmma

namespace nvcc_plugin::wmma {

namespace names = nvcuda::wmma;

template <class Element, class... Choices>
constexpr bool kIsOneOf = (std::is_same_v<Element, Choices> || ...);

// The guide's table "Element Types and Matrix Sizes".
template <Role role, int m, int n, int k, class Element>
constexpr bool exists() {
  constexpr bool is_sums = role == Role::sums;
  if (m == 16 && n == 16 && k == 8) {
    return is_sums ? kIsOneOf<Element, float> : kIsOneOf<Element, names::precision::tf32>;
  }
  if (m == 8 && n == 8 && k == 4) return kIsOneOf<Element, double>;
  return k == 16 && m * n == 256 && (m == 8 || m == 16 || m == 32) &&
         (is_sums ? kIsOneOf<Element, float, __half, int>
                  : kIsOneOf<Element, __half, __nv_bfloat16, signed char, unsigned char>);
}

template <class Input, class Sum>
constexpr bool kAddsUpTo = std::is_integral_v<Input> ? kIsOneOf<Sum, int>
                           : kIsOneOf<Input, double> ? kIsOneOf<Sum, double>
                           : kIsOneOf<Input, __half> ? kIsOneOf<Sum, float, __half>
                                                     : kIsOneOf<Sum, float>;

template <class Element>
NVCC_PLUGIN_ALWAYS_INLINE Element narrowed(double sum, bool saturates) {
  if constexpr (std::is_integral_v<Element>) {
    return saturates && sum > INT_MAX   ? INT_MAX
           : saturates && sum < INT_MIN ? INT_MIN
                                        : Element(static_cast<long long>(sum));
  } else {
    constexpr double kLargest = sizeof(Element) == 2   ? 65504
                                : sizeof(Element) == 4 ? FLT_MAX
                                                       : DBL_MAX;
    if (!saturates) return sum;
    return sum != sum ? 0 : sum > kLargest ? kLargest : sum < -kLargest ? -kLargest : sum;
  }
}

// Both addresses are checked first, so that the checks see the value go straight into the fragment.
template <class Element>
NVCC_PLUGIN_ALWAYS_INLINE void load(Element& in_fragment, const Element& in_memory) {
  in_fragment = in_memory;
}

// Calls `move(the lane's element, its index in memory)`. A GPU moves the whole tile at once, so the
// lanes meet before and after.
template <class Fragment, class Move>
NVCC_PLUGIN_ALWAYS_INLINE void move_tile(const char* function, const void* start, unsigned stride,
                                         bool is_by_row, Move move) {
  constexpr unsigned kRows = Fragment::kRows, kColumns = Fragment::kColumns;
  const unsigned long long arguments = reinterpret_cast<size_t>(start) ^ (2ULL * stride + is_by_row)
                                                                             << 40;
  check_access(function, engine::exchange(~0U, arguments),
               {start, stride, is_by_row ? kColumns : kRows, sizeof(Fragment::x[0])});
  const unsigned seat = seat_of(Fragment::kRole, engine::lane());
  const unsigned skew = is_by_row ? 0 : seat % kColumns / (32 / kRows);
  for (unsigned step = 0; step < Fragment::num_elements; ++step) {
    const unsigned each = step ^ skew;  // Each step moves the next 32 elements in memory.
    const size_t place = place_of(seat, each, kRows);
    const size_t row = place / kColumns, column = place % kColumns;
    move(each, is_by_row ? row * stride + column : column * stride + row);
  }
  engine::exchange(~0U, 0);
}

}  // namespace nvcc_plugin::wmma

namespace nvcuda::wmma {

template <class Use, int m, int n, int k, class Element, class Layout = void>
struct fragment {
  using Role = nvcc_plugin::wmma::Role;
  static constexpr Role kRole = std::is_same_v<Use, matrix_a>   ? Role::a
                                : std::is_same_v<Use, matrix_b> ? Role::b
                                                                : Role::sums;
  static constexpr int kRows = kRole == Role::b ? k : m, kColumns = kRole == Role::a ? k : n;
  static_assert(nvcc_plugin::wmma::exists<kRole, m, n, k, Element>(),
                "tensor cores have no fragment of this size and type");
  static_assert(
      std::is_void_v<Layout> == (kRole == Role::sums),
      "matrix_a and matrix_b need row_major or col_major, and an accumulator has neither");

  using element_type = Element;
  using storage_element_type =
      std::conditional_t<std::is_same_v<Element, precision::tf32>, float, Element>;
  static constexpr int num_elements = kRows * kColumns / 32;
  static constexpr int num_storage_elements = num_elements;
  static constexpr bool kIsMatrixFragment = true;

  alignas(16) storage_element_type x[num_elements];
};

NVCC_PLUGIN_BUILTIN float __float_to_tf32(float value) {
  return nvcc_plugin::libraries::round_to_tf32(value);
}

template <class Fragment>
NVCC_PLUGIN_ALWAYS_INLINE void fill_fragment(Fragment& tile,
                                             typename Fragment::storage_element_type value) {
  for (auto& element : tile.x) element = value;
}

template <class Use, int m, int n, int k, class Element, class Layout>
NVCC_PLUGIN_ALWAYS_INLINE std::enable_if_t<!std::is_void_v<Layout>> load_matrix_sync(
    fragment<Use, m, n, k, Element, Layout>& tile,
    const typename fragment<Use, m, n, k, Element, Layout>::storage_element_type* start,
    unsigned stride) {
  nvcc_plugin::wmma::move_tile<fragment<Use, m, n, k, Element, Layout>>(
      "load_matrix_sync", start, stride, std::is_same_v<Layout, row_major>,
      [&](int each, size_t index) { nvcc_plugin::wmma::load(tile.x[each], start[index]); });
}

template <int m, int n, int k, class Element>
NVCC_PLUGIN_ALWAYS_INLINE void load_matrix_sync(fragment<accumulator, m, n, k, Element>& tile,
                                                const Element* start, unsigned stride,
                                                layout_t layout) {
  nvcc_plugin::wmma::move_tile<fragment<accumulator, m, n, k, Element>>(
      "load_matrix_sync", start, stride, layout == mem_row_major,
      [&](int each, size_t index) { nvcc_plugin::wmma::load(tile.x[each], start[index]); });
}

template <int m, int n, int k, class Element>
NVCC_PLUGIN_ALWAYS_INLINE void store_matrix_sync(
    Element* start, const fragment<accumulator, m, n, k, Element>& tile, unsigned stride,
    layout_t layout) {
  nvcc_plugin::wmma::move_tile<fragment<accumulator, m, n, k, Element>>(
      "store_matrix_sync", start, stride, layout == mem_row_major,
      [&](int each, size_t index) { start[index] = tile.x[each]; });
}

template <int m, int n, int k, class Result, class Element, class LayoutA, class LayoutB, class Sum>
NVCC_PLUGIN_ALWAYS_INLINE void mma_sync(fragment<accumulator, m, n, k, Result>& d,
                                        const fragment<matrix_a, m, n, k, Element, LayoutA>& a,
                                        const fragment<matrix_b, m, n, k, Element, LayoutB>& b,
                                        const fragment<accumulator, m, n, k, Sum>& c,
                                        bool saturates = false) {
  namespace own = nvcc_plugin::wmma;
  static_assert(own::kAddsUpTo<Element, Sum> && own::kAddsUpTo<Element, Result>,
                "tensor cores have no accumulator of this type for these matrices");
  const auto input = [](auto element) -> double {
    if constexpr (!std::is_same_v<Element, precision::tf32>) return element;
    return nvcc_plugin::libraries::truncate_to_tf32(element);
  };
  own::Share share;
  share.m = m, share.n = n, share.k = k, share.is_done = false;
  for (int each = 0; each < m * k / 32; ++each) share.a[each] = input(a.x[each]);
  for (int each = 0; each < k * n / 32; ++each) share.b[each] = input(b.x[each]);
  for (int each = 0; each < m * n / 32; ++each) share.sums[each] = c.x[each];
  own::multiply(
      nvcc_plugin::engine::exchange(~0U, reinterpret_cast<size_t>(&share) ^ own::kShareTag), share);
  for (int each = 0; each < m * n / 32; ++each) {
    d.x[each] = own::narrowed<Result>(share.sums[each], saturates);
  }
}

}  // namespace nvcuda::wmma
