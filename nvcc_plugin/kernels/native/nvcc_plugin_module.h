// Has the compiler describe a module's kernels, functions and variables, and give their addresses.
//
// kernels/glue.py writes the lines that use this. A Description is plain data with a magic number,
// which kernels/signature.py finds in the built file without running it. Names here are long, since
// the user's -D flags apply to this file too.
#pragma once
#pragma GCC system_header

#include "nvcc_plugin_fields.h"

#ifdef NVCC_PLUGIN_DEVICE_CODE_ONLY
#define NVCC_PLUGIN_DESCRIPTION __device__
#define NVCC_PLUGIN_NAME(number, pointer) \
  __entry->address = (void*)naming<number, decltype(+pointer), pointer>
#else
#define NVCC_PLUGIN_DESCRIPTION extern const
#define NVCC_PLUGIN_NAME(number, pointer) (void)0
#endif

namespace nvcc_plugin {
namespace glue {

// A variable's type, or those of a function's result and parameters, each before its fields.
template <size_t kCount>
struct Description {
  Word magic_number[2];
  Word entry_number;
  Word node_count;
  Node nodes[kCount];
};

template <class Value>
struct Passed {
  using Listed = Of<std::conditional_t<std::is_reference<Value>::value, void, Value>>;
  static constexpr Type type() { return passed(Of<Value>()); }
};

template <class Value>
struct Stored {
  using Listed = Of<std::conditional_t<std::is_pointer<Value>::value, void, Value>>;
  static constexpr Type type() { return stored(Of<Value>()); }
};

template <size_t kNameCount, class... Values>
constexpr size_t list_all(Node* nodes) {
  Lister<kNameCount> lister = {nodes, 0};
  const int in_order[] = {
      (lister.template list<1>(typename Values::Listed(), Values::type()), 0)...};
  return (void)in_order, lister.count;
}

template <size_t kNameCount, class... Values>
constexpr auto description_of(Word number) {
  constexpr size_t kCount = list_all<kNameCount, Values...>(nullptr);
  Description<kCount> description = {{0x756c702d6363766e, 0x65707974206e6967}, number, kCount, {}};
  list_all<kNameCount, Values...>(description.nodes);
  return description;
}

template <size_t kNameCount, class Result, class... Parameters>
constexpr auto describe(Word number, Result (*)(Parameters...)) {
  return description_of<kNameCount, Passed<Result>, Passed<Parameters>...>(number);
}

template <size_t kNameCount, class Result, class... Parameters>
constexpr auto describe(Word number, Result (*)(Parameters..., ...)) {
  return description_of<0, Stored<Unlisted>>(number);
}

// nvcc gives a __managed__ variable's type only as a reference.
template <size_t kNameCount, class Reference>
constexpr auto describe_variable(Word number) {
  return description_of<kNameCount, Stored<std::remove_reference_t<Reference>>>(number);
}

// An instance's symbol holds the kernel's own, which tells it from other instances and overloads.
#ifdef NVCC_PLUGIN_DEVICE_CODE_ONLY
template <int kNumber, class Pointer, Pointer kKernel>
__global__ void naming() {}
#endif

template <class Call>
auto store(void*, Call call) -> std::enable_if_t<std::is_void<decltype(call())>::value> {
  call();
}

template <class Call>
auto store(void* result, Call call) -> std::enable_if_t<!std::is_void<decltype(call())>::value> {
  const auto& value = call();
  __builtin_memcpy(result, &value, sizeof value);
}

template <class Result, class... Parameters, size_t... kPositions>
void call_with(Result (*function)(Parameters...), void** arguments, void* result,
               std::index_sequence<kPositions...>) {
  store(result, [=]() -> Result {
    return function(static_cast<Parameters&&>(
        *static_cast<std::remove_reference_t<Parameters>*>(arguments[kPositions]))...);
  });
}

template <class Result, class... Parameters>
Entry host_function(Result (*function)(Parameters...)) {
  return {reinterpret_cast<void*>(function), [](void* address, void** arguments, void* result) {
            call_with(reinterpret_cast<Result (*)(Parameters...)>(address), arguments, result,
                      std::index_sequence_for<Parameters...>());
          }};
}

template <class Result, class... Parameters>
Entry host_function(Result (*)(Parameters..., ...)) {
  return {};
}

}  // namespace glue
}  // namespace nvcc_plugin
