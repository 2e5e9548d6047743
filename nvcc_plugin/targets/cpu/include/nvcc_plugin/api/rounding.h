// Intrinsics that name their rounding: arithmetic, conversions, and casts of bit patterns.
#pragma once

#include <type_traits>

#include "nvcc_plugin/api/builtin.h"

namespace nvcc_plugin {
namespace api {

enum class Rounding { kNearest, kTowardZero, kUp, kDown };
enum class Arithmetic { kAdd, kMultiply, kDivide, kSquareRoot, kFusedMultiplyAdd };

float compute_directed(Rounding rounding, Arithmetic operation, float a, float b, float c);
double compute_directed(Rounding rounding, Arithmetic operation, double a, double b, double c);

// Hides a value from the optimiser, which could otherwise fuse a product into the next sum.
template <class Real>
inline Real unfused(Real value) {
#if defined(__x86_64__)
  __asm__("" : "+x"(value));
#elif defined(__aarch64__)
  __asm__("" : "+w"(value));
#else
  __asm__("" : "+m"(value));
#endif
  return value;
}

inline float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
inline float next_toward(float from, float to) { return __builtin_nextafterf(from, to); }
inline double next_toward(double from, double to) { return __builtin_nextafter(from, to); }

template <class Real>
inline __attribute__((always_inline)) Real compute(Arithmetic operation, Real a, Real b, Real c) {
  switch (operation) {
    case Arithmetic::kAdd:
      return unfused(a) + unfused(b);
    case Arithmetic::kMultiply:
      return unfused(a * b);
    case Arithmetic::kDivide:
      return a / b;
    case Arithmetic::kSquareRoot:
      return Real(__builtin_sqrt(a));
    default:
      return fused(a, b, c);
  }
}

template <Rounding kRounding, Arithmetic kOperation, class Real>
inline Real rounded(Real a, Real b = 0, Real c = 0) {
  return kRounding == Rounding::kNearest ? compute(kOperation, a, b, c)
                                         : compute_directed(kRounding, kOperation, a, b, c);
}

// A long double holds every 64-bit integer exactly, on both x86-64 and AArch64.
template <class Real, Rounding kRounding, class Source>
inline Real to_real(Source source) {
  const Real nearest = Real(source);
  if (kRounding == Rounding::kNearest) return nearest;
  const long double exact = source;
  const bool down =
      kRounding == Rounding::kDown || (kRounding == Rounding::kTowardZero && exact > 0);
  if (down && nearest > exact) return next_toward(nearest, Real(-__builtin_inf()));
  if (!down && nearest < exact) return next_toward(nearest, Real(__builtin_inf()));
  return nearest;
}

template <class Value>
using IfInteger = typename std::enable_if<std::is_integral<Value>::value &&
                                          !std::is_same<Value, bool>::value>::type;

// Saturates. NaN becomes zero, or the top bit alone when either type has 64 bits.
template <class Integer, Rounding kRounding, class Real>
inline Integer to_integer(Real source) {
  const unsigned long long top_bit = 1ULL << (8 * sizeof(Integer) - 1);
  const bool is_signed = Integer(-1) < Integer(1);
  const Integer lowest = is_signed ? Integer(top_bit) : Integer(0);
  const Integer highest = Integer(~lowest);
  if (__builtin_isnan(source))
    return sizeof(Integer) == 8 || sizeof(Real) == 8 ? Integer(top_bit) : Integer(0);
  const double whole = kRounding == Rounding::kNearest ? __builtin_rint(source)
                       : kRounding == Rounding::kUp    ? __builtin_ceil(source)
                       : kRounding == Rounding::kDown  ? __builtin_floor(source)
                                                       : source;
  return whole <= double(lowest) ? lowest : whole >= double(highest) ? highest : Integer(whole);
}

}  // namespace api
}  // namespace nvcc_plugin

// Expands `define` once for each of the suffixes _rn, _rz, _ru and _rd.
#define NVCC_PLUGIN_EACH_ROUNDING(define, ...)                          \
  define(_rn, nvcc_plugin::api::Rounding::kNearest, __VA_ARGS__)        \
      define(_rz, nvcc_plugin::api::Rounding::kTowardZero, __VA_ARGS__) \
          define(_ru, nvcc_plugin::api::Rounding::kUp, __VA_ARGS__)     \
              define(_rd, nvcc_plugin::api::Rounding::kDown, __VA_ARGS__)

#define NVCC_PLUGIN_ROUNDED(rounding, operation) \
  nvcc_plugin::api::rounded<rounding, nvcc_plugin::api::Arithmetic::operation>

#define NVCC_PLUGIN_ARITHMETIC(suffix, rounding, Real, prefix, fma)   \
  NVCC_PLUGIN_BUILTIN Real prefix##add##suffix(Real a, Real b) {      \
    return NVCC_PLUGIN_ROUNDED(rounding, kAdd)(a, b);                 \
  }                                                                   \
  NVCC_PLUGIN_BUILTIN Real prefix##sub##suffix(Real a, Real b) {      \
    return NVCC_PLUGIN_ROUNDED(rounding, kAdd)(a, -b);                \
  }                                                                   \
  NVCC_PLUGIN_BUILTIN Real prefix##mul##suffix(Real a, Real b) {      \
    return NVCC_PLUGIN_ROUNDED(rounding, kMultiply)(a, b);            \
  }                                                                   \
  NVCC_PLUGIN_BUILTIN Real prefix##div##suffix(Real a, Real b) {      \
    return NVCC_PLUGIN_ROUNDED(rounding, kDivide)(a, b);              \
  }                                                                   \
  NVCC_PLUGIN_BUILTIN Real prefix##rcp##suffix(Real a) {              \
    return NVCC_PLUGIN_ROUNDED(rounding, kDivide)(Real(1), a);        \
  }                                                                   \
  NVCC_PLUGIN_BUILTIN Real prefix##sqrt##suffix(Real a) {             \
    return NVCC_PLUGIN_ROUNDED(rounding, kSquareRoot)(a);             \
  }                                                                   \
  NVCC_PLUGIN_BUILTIN Real fma##suffix(Real a, Real b, Real c) {      \
    return NVCC_PLUGIN_ROUNDED(rounding, kFusedMultiplyAdd)(a, b, c); \
  }

#define NVCC_PLUGIN_IEEE_FMA(suffix, rounding, name)                  \
  NVCC_PLUGIN_BUILTIN float name##suffix(float a, float b, float c) { \
    return __fmaf##suffix(a, b, c);                                   \
  }

#define NVCC_PLUGIN_TO_REAL(suffix, rounding, name, Source, Real) \
  NVCC_PLUGIN_BUILTIN Real name##suffix(Source x) {               \
    return nvcc_plugin::api::to_real<Real, rounding>(x);          \
  }

#define NVCC_PLUGIN_CONVERSIONS(suffix, rounding, Real, name, Integer)    \
  NVCC_PLUGIN_TO_REAL(suffix, rounding, __##name##2##Real, Integer, Real) \
  NVCC_PLUGIN_BUILTIN Integer __##Real##2##name##suffix(Real x) {         \
    return nvcc_plugin::api::to_integer<Integer, rounding>(x);            \
  }

#define NVCC_PLUGIN_BIT_CAST(name, Source, Result) \
  NVCC_PLUGIN_BUILTIN Result name(Source x) { return nvcc_plugin::api::bit_cast<Result>(x); }

NVCC_PLUGIN_EACH_ROUNDING(NVCC_PLUGIN_ARITHMETIC, float, __f, __fmaf)
NVCC_PLUGIN_EACH_ROUNDING(NVCC_PLUGIN_ARITHMETIC, double, __d, __fma)
NVCC_PLUGIN_EACH_ROUNDING(NVCC_PLUGIN_IEEE_FMA, __fmaf_ieee)
NVCC_PLUGIN_EACH_ROUNDING(NVCC_PLUGIN_TO_REAL, __double2float, double, float)
NVCC_PLUGIN_EACH_ROUNDING(NVCC_PLUGIN_CONVERSIONS, float, int, int)
NVCC_PLUGIN_EACH_ROUNDING(NVCC_PLUGIN_CONVERSIONS, float, uint, unsigned)
NVCC_PLUGIN_EACH_ROUNDING(NVCC_PLUGIN_CONVERSIONS, float, ll, long long)
NVCC_PLUGIN_EACH_ROUNDING(NVCC_PLUGIN_CONVERSIONS, float, ull, unsigned long long)
NVCC_PLUGIN_EACH_ROUNDING(NVCC_PLUGIN_CONVERSIONS, double, int, int)
NVCC_PLUGIN_EACH_ROUNDING(NVCC_PLUGIN_CONVERSIONS, double, uint, unsigned)
NVCC_PLUGIN_EACH_ROUNDING(NVCC_PLUGIN_CONVERSIONS, double, ll, long long)
NVCC_PLUGIN_EACH_ROUNDING(NVCC_PLUGIN_CONVERSIONS, double, ull, unsigned long long)
NVCC_PLUGIN_BIT_CAST(__float_as_int, float, int)
NVCC_PLUGIN_BIT_CAST(__float_as_uint, float, unsigned)
NVCC_PLUGIN_BIT_CAST(__int_as_float, int, float)
NVCC_PLUGIN_BIT_CAST(__uint_as_float, unsigned, float)
NVCC_PLUGIN_BIT_CAST(__double_as_longlong, double, long long)
NVCC_PLUGIN_BIT_CAST(__longlong_as_double, long long, double)

#undef NVCC_PLUGIN_BIT_CAST
#undef NVCC_PLUGIN_CONVERSIONS
#undef NVCC_PLUGIN_TO_REAL
#undef NVCC_PLUGIN_IEEE_FMA
#undef NVCC_PLUGIN_ARITHMETIC
#undef NVCC_PLUGIN_ROUNDED

NVCC_PLUGIN_BUILTIN float __frsqrt_rn(float x) { return float(1 / __builtin_sqrt(x)); }
NVCC_PLUGIN_BUILTIN int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
NVCC_PLUGIN_BUILTIN int __double2loint(double x) { return int(__double_as_longlong(x)); }
NVCC_PLUGIN_BUILTIN double __hiloint2double(int high, int low) {
  return nvcc_plugin::api::bit_cast<double>(static_cast<unsigned long long>(high) << 32 |
                                            unsigned(low));
}
