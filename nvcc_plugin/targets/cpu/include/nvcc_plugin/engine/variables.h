// What __shared__, __device__, __constant__ and __managed__ variables are rewritten to call.
#pragma once

#include "kernel.h"
#include "memory.h"

namespace nvcc_plugin::engine {

// Space that this OS thread's blocks use one after another.
void* reserve_shared(const char* name, size_t size, size_t alignment, ElementType element);
void* declare_dynamic_shared(const char* name, const ElementType* element);

// `Aligned` has the alignment that the declaration asks for.
template <class T, class Aligned = T>
T& shared_variable(const char* name) {
  constexpr size_t alignment = alignof(T) > alignof(Aligned) ? alignof(T) : alignof(Aligned);
  return *static_cast<T*>(
      reserve_shared(name, sizeof(T), alignment, kElementOfRows<std::remove_extent_t<T>>));
}

template <class T>
T& dynamic_shared_variable(const char* name) {
  return *static_cast<T*>(declare_dynamic_shared(name, &kElementOfRows<std::remove_extent_t<T>>));
}

// The type that a __shared__ variable was declared with, given the reference that stands for it.
template <class T>
using Unreferenced = std::remove_reference_t<T>;

// Takes a thread that has jumped past a __shared__ declaration back to it, once for each OS thread.
class Detour {
 public:
  // Whether to go back from this label, which is numbered from 1.
  bool begins(int label) {
    if (!is_declared_) label_ = label;
    return !is_declared_;
  }

  // The label to return to, or 0.
  int end() { return std::exchange(is_declared_, true) ? 0 : label_; }

 private:
  bool is_declared_ = false;
  int label_ = 0;
};

template <size_t Size>
constexpr size_t checked_shared_size() {
  static_assert(Size <= 48 << 10, "a block may have at most 48 KB of static shared memory");
  return Size;
}

// Naming this adds a kernel's variable of this number to its total before main starts.
template <class Tag, int Number, size_t Size, bool IsLive>
inline const bool kIsCounted =
    (kernel_of<Tag>.static_shared_bytes += checked_shared_size<IsLive ? Size : 0>(), true);

enum class SymbolKind { device, constant, managed };

// Allocation::flags for a __constant__ variable.
constexpr unsigned kConstantSymbol = 1;

// Making one enters a variable in the table of allocations.
struct Symbol {
  Symbol(const volatile void* start, size_t size, const char* name, SymbolKind kind,
         const ElementType* element);

  template <class T>
  Symbol(T* variable, size_t size, const char* name, SymbolKind kind)
      : Symbol(variable, size, name, kind, &kElementOfRows<std::remove_extent_t<T>>) {}
};

struct SymbolEntry {
  template <class T, class = std::enable_if_t<std::is_object_v<T>>>
  void operator()(T& variable) const {
    Symbol(__builtin_addressof(variable), sizeof variable, name, kind);
  }

  const char* name;
  SymbolKind kind;
};

// `offer` passes on what `__device__ int x(N);` declares, which is a function if N is a type.
template <class Offer>
bool enter_if_variable(Offer offer, const char* name, SymbolKind kind) {
  if constexpr (std::is_invocable_v<Offer, SymbolEntry>) offer(SymbolEntry{name, kind});
  return true;
}

template <SymbolKind Kind, auto* Variable>
inline const Symbol kInstanceSymbol(Variable, sizeof *Variable, "(a template's instance)", Kind,
                                    nullptr);

// An instance of a variable template, which naming this enters before main starts.
template <SymbolKind Kind, auto* Variable>
auto& instance() {
  return (void)&kInstanceSymbol<Kind, Variable>, *Variable;
}

template <class T>
NVCC_PLUGIN_ALWAYS_INLINE T* hidden_from_optimizer(T* address) {
  __asm__("" : "+r"(address));
  return address;
}

// The same variable, but the compiler no longer knows that it is constant.
template <class T>
NVCC_PLUGIN_ALWAYS_INLINE constexpr T& unfolded(T& variable) {
  return __builtin_is_constant_evaluated() ? variable
                                           : *hidden_from_optimizer(__builtin_addressof(variable));
}

// The stand-in for a __device__ or __constant__ variable. Any other address is returned as it is.
void* host_stand_in(const volatile void* start);

template <class T>
T& as_the_host_sees(T& variable) {
  if constexpr (std::is_function_v<T>) {
    return variable;
  } else {
    return *static_cast<T*>(host_stand_in(__builtin_addressof(variable)));
  }
}

// Not constexpr: a constant expression that calls it fails, rather than take the host's branch.
inline void constant_depends_on_cuda_arch_which_needs_a_gpu() {}

constexpr void refuse_if(bool is_constant_evaluated) {
  if (is_constant_evaluated) constant_depends_on_cuda_arch_which_needs_a_gpu();
}

// Ends the program if a function that only one pass defines is called from the other side.
void check_side(bool is_on_device, const char* file, int line);

constexpr void require_side(bool is_on_device, const char* file, int line) {
  if (!__builtin_is_constant_evaluated()) check_side(is_on_device, file, line);
}

// `number` is 86 for sm_86.
bool set_architecture(int number);

}  // namespace nvcc_plugin::engine
