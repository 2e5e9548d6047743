// What checked code calls after it declares a local variable with no value. rewrite/locals.py puts
// the calls in.
#pragma once

#include <stddef.h>

#include <type_traits>

#include "kernel.h"

namespace nvcc_plugin::engine {

// What the source does with a variable first.
enum class FirstUse {
  read,
  write,  // But under a condition, or to a part.
  passed_on,
  as_fragment,  // Of a matrix, which its library only ever reads whole.
};

void observe_local(void* start, size_t size, const ElementType* element, const char* name,
                   FirstUse first) noexcept;

template <class T, class = void>
inline constexpr bool kIsFragment = false;

template <class T>
inline constexpr bool kIsFragment<T, std::enable_if_t<T::kIsMatrixFragment>> = true;

template <FirstUse First, class T>
NVCC_PLUGIN_ALWAYS_INLINE void declare_local(T& variable, const char* name) noexcept {
  constexpr FirstUse use =
      kIsFragment<std::remove_all_extents_t<T>> ? FirstUse::as_fragment : First;
  // A smaller number could equal the poison by chance.
  constexpr bool shows_poison = sizeof(T) >= 4 || std::is_same_v<T, bool>;
  if constexpr (std::is_trivial_v<T> && !std::is_const_v<T> && shows_poison &&
                use != FirstUse::passed_on) {
    observe_local((void*)__builtin_addressof(variable), sizeof(T),
                  &kElementOfRows<std::remove_extent_t<T>>, name, use);
  }
}

}  // namespace nvcc_plugin::engine
