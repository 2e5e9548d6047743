// What the body of a __global__ function is rewritten to call.
#pragma once

#include <stddef.h>

#include <type_traits>
#include <typeinfo>
#include <utility>

#include "builtins.h"
#include "context.h"
#include "launch.h"
#include "observed.h"
#include "sync.h"

namespace nvcc_plugin::engine {

// What a pointer or an array holds. The size is 0 if that is unknown.
struct ElementType {
  unsigned size = 0;
  unsigned alignment = 0;
  bool is_class = false;
  bool is_integer = false;
  unsigned short row_extents[3] = {};  // The array's axes after the first: {33} for [32][33].
};

template <class T, class = void>
inline constexpr ElementType kElementType = {};

template <class T>
inline constexpr ElementType kElementType<T, std::enable_if_t<std::is_object_v<T> && sizeof(T)>> = {
    sizeof(T), alignof(T), std::is_class_v<T> || std::is_union_v<T>, std::is_integral_v<T>};

// The same for an array of `Row`s, which may be arrays themselves.
template <class Row>
inline constexpr ElementType kElementOfRows = [] {
  ElementType element = kElementType<std::remove_all_extents_t<Row>>;
  constexpr size_t extents[] = {std::extent_v<Row, 0>, std::extent_v<Row, 1>,
                                std::extent_v<Row, 2>};
  if (std::rank_v<Row> > 3 || (extents[0] | extents[1] | extents[2]) > 0xffff) return element;
  for (int axis = 0; axis < 3; ++axis) element.row_extents[axis] = extents[axis];
  return element;
}();

struct ParameterType {
  size_t size;
  bool is_data_pointer;
  ElementType element;
};

template <class T>
inline constexpr ParameterType kParameterType = {sizeof(T), false, {}};

template <class T>
inline constexpr ParameterType kParameterType<T*> = {sizeof(T*), !std::is_function_v<T>,
                                                     kElementOfRows<T>};

// Runs the current block's threads from threadIdx to the end of their row, or until one has waited.
// A fiber starts here too, and then never returns.
using RowRunner = void (*)();

// The first argument is the body's closure, and the rest are the kernel's own.
struct Invocation {
  RowRunner run_row;
  void* const* arguments;
  const ParameterType* types;
  unsigned count;
  const char* parameter_names = "";  // The kernel's own, with a space after each.
};

extern NVCC_PLUGIN_PER_WORKER void* const* running_arguments;

void register_kernel(Kernel& kernel, const char* tag_name);
void start_kernel(Kernel& kernel, const char* tag_name, const Invocation& invocation);

// A GPU copies arguments to its threads bit by bit, running no constructor or destructor.
template <class T>
struct Bytes {
  operator T&() { return *reinterpret_cast<T*>(bytes); }
  alignas(T) char bytes[sizeof(T)];
};

template <class T>
struct WithoutRestrict {
  using Type = T;
};

template <class T>
struct WithoutRestrict<T* __restrict__> {
  using Type = T*;
};

template <class T>
using Bare = typename WithoutRestrict<std::decay_t<T>>::Type;

template <class... Declared>
using KernelPointer =
    void (*)(std::conditional_t<std::is_reference_v<Declared>, Declared, Bare<Declared>>...);

template <class T>
inline constexpr bool kIsPlain = std::is_trivially_constructible_v<T, T&>;

template <class T>
using Parameter = std::conditional_t<kIsPlain<T>, T, T&>;

template <class T>
using Copy = std::conditional_t<kIsPlain<T>, T, Bytes<T>>;

template <bool UsesVolatile, class Body, class... Arguments>
struct Threads {
  static NVCC_PLUGIN_ALWAYS_INLINE void run_one(Body body, Copy<Arguments>... own) { body(own...); }

  static NVCC_PLUGIN_ALWAYS_INLINE void run_all(Body body, Copy<Arguments>... given) {
#ifdef NVCC_PLUGIN_OBSERVED
    start_observed_row();
    do run_one(body, given...);
    while (next_observed_thread());
#else
    const unsigned end = blockDim.x;
    for (unsigned x = threadIdx.x; x < end; ++x) {
      threadIdx.x = x;
      run_one(body, given...);
      // The optimiser has finished before the callbacks that may wait are put in.
      if (UsesVolatile) __asm__ __volatile__("" : : : "memory");
      if (__builtin_expect(block_has_fibers, false)) break;
    }
#endif
  }

  template <size_t... Index>
  static NVCC_PLUGIN_ALWAYS_INLINE void unpack(void* const* arguments,
                                               std::index_sequence<Index...>) {
    run_all(*static_cast<Body*>(arguments[0]),
            *static_cast<Copy<Arguments>*>(arguments[Index + 1])...);
  }

  static NVCC_PLUGIN_ALWAYS_INLINE void run() {
    unpack(running_arguments, std::index_sequence_for<Arguments...>());
#ifndef NVCC_PLUGIN_OBSERVED
    if (!block_has_fibers) return;
    returned_lanes |= 1U << running_fiber->lane;
    hand_over();
#endif
  }
};

template <bool UsesVolatile, class Threads>
struct Row {
#if defined(NVCC_PLUGIN_OBSERVED) && !defined(__clang__)
  // GCC does not instrument the copy of a struct to or from a call.
  __attribute__((flatten))
#endif
  static void run_row() {
    Threads::run();
  }
};

#ifndef NVCC_PLUGIN_OBSERVED
// The file may be instrumented for the sake of another kernel's volatile.
template <class Threads>
struct Row<false, Threads> {
  __attribute__((no_sanitize_thread)) static void run_row() { Threads::run(); }
};
#endif

// A reference parameter is given as the address of a pointer.
template <class T>
T&& unpacked(void* argument) {
  if constexpr (std::is_reference_v<T>) argument = *static_cast<void**>(argument);
  return static_cast<T&&>(*static_cast<std::remove_reference_t<T>*>(argument));
}

template <class... Arguments, size_t... Index>
void call_unpacked(void (*function)(Arguments...), [[maybe_unused]] void** arguments,
                   std::index_sequence<Index...>) {
  function(unpacked<Arguments>(arguments[Index])...);
}

template <class... Arguments>
void set_function(Kernel& kernel, void (*function)(Arguments...)) {
  kernel.function = reinterpret_cast<const void*>(function);
  kernel.call = [](const void* address, void** arguments) {
    call_unpacked(reinterpret_cast<void (*)(Arguments...)>(const_cast<void*>(address)), arguments,
                  std::index_sequence_for<Arguments...>());
  };
}

constexpr int first_bound(int max_threads, int = 0, int = 0) { return max_threads; }

// `Tag` is a struct inside the kernel, so each instance of a template has its own.
template <class Tag>
inline Kernel kernel_of;

template <class Tag>
inline const bool kIsRegistered =
    (Tag::describe(kernel_of<Tag>), register_kernel(kernel_of<Tag>, typeid(Tag).name()), true);

template <class Tag, bool UsesVolatile, class Body, class... Arguments>
NVCC_PLUGIN_ALWAYS_INLINE void run_kernel(Body body, Arguments&&... arguments) {
  static constexpr ParameterType types[] = {kParameterType<Body>,
                                            kParameterType<Bare<Arguments>>...};
  void* const addresses[] = {&body, (void*)__builtin_addressof(arguments)...};
  (void)&kIsRegistered<Tag>;
  start_kernel(kernel_of<Tag>, typeid(Tag).name(),
               {Row<UsesVolatile, Threads<UsesVolatile, Body, Bare<Arguments>...>>::run_row,
                addresses, types, 1 + sizeof...(Arguments), Tag::parameter_names()});
}

}  // namespace nvcc_plugin::engine
