// Lists a type with its fields, and theirs, depth first.
//
// C++ cannot list a struct's members. So kernels/glue.py gives each name that any struct of the
// source declares a number, and the compiler is asked whether this struct has it.
#pragma once
#pragma GCC system_header

#include "nvcc_plugin_types.h"

// offsetof is exact for any field that is in no virtual base, whatever the compilers fear.
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#define NVCC_PLUGIN_TRUST_OFFSETOF _Pragma("nv_diag_suppress 1427")
#else
#define NVCC_PLUGIN_TRUST_OFFSETOF
#endif

// A bit-field has a type but no address, and a static member is no field.
#define NVCC_PLUGIN_FIELD(number, name)                                                      \
  template <class __Owner, class __Value = decltype(__Owner::name),                          \
            class = decltype(static_cast<__Value __Owner::*>(&__Owner::name))>               \
  constexpr Field<__Value> field_of(Of<__Owner>, NameNumber<number>, Best) {                 \
    return {#name, __builtin_offsetof(__Owner, name)};                                       \
  }                                                                                          \
  template <class __Owner, class = decltype(&__Owner::name)>                                 \
  constexpr NoField field_of(Of<__Owner>, NameNumber<number>, Preference<2>) {               \
    return {};                                                                               \
  }                                                                                          \
  template <class __Owner, class = decltype(std::declval<__Owner&>().name = __Owner().name)> \
  constexpr Field<Unlisted> field_of(Of<__Owner>, NameNumber<number>, Preference<1>) {       \
    return {#name, 0};                                                                       \
  }

namespace nvcc_plugin {
namespace glue {

constexpr int kMostLetters = 127;

struct Node {
  Type type;
  Word offset = 0;
  Word field_count = 0;
  char field_name[kMostLetters + 1] = {};
  char struct_name[kMostLetters + 1] = {};
};

template <size_t>
struct NameNumber {};

template <class Value>
struct Field {
  const char* field_name;
  Word offset;
};

struct NoField {};
using Unlisted = void();

template <class Owner, size_t kNumber>
constexpr NoField field_of(Of<Owner>, NameNumber<kNumber>, Preference<0>) {
  return {};
}

template <class Value>
constexpr void copy_struct_name(char* copy) {
  const char* text = __PRETTY_FUNCTION__;  // It ends in "= Body]".
  while (*text != '=') ++text;
  for (int i = 0; i < kMostLetters && text[i + 3]; ++i) copy[i] = text[i + 2];
}

// With no room for nodes, it only counts them.
template <size_t kNameCount>
struct Lister {
  Node* nodes;
  size_t count;

  // Only so many pointers are followed, since a list's nodes point to each other.
  template <int kHops, class Value>
  constexpr void list(Of<Value>, Type type, Field<void> place = {"", 0}) {
    using Element = std::remove_cv_t<std::remove_all_extents_t<std::remove_pointer_t<Value>>>;
    constexpr int kHopsLeft = kHops - std::is_pointer<Value>::value;
    constexpr bool kHasFields = kHopsLeft >= 0 && stored(Of<Element>()).scalar_kind == 's';
    Node node = {type, place.offset};
    for (int i = 0; i < kMostLetters && place.field_name[i]; ++i) {
      node.field_name[i] = place.field_name[i];
    }
    if (kHasFields) copy_struct_name<Element>(node.struct_name);
    const size_t position = count++;
    node.field_count =
        list_fields<kHopsLeft, Element>(std::make_index_sequence<kHasFields ? kNameCount : 0>());
    if (nodes) nodes[position] = node;
  }

  template <int kHops, class Owner, size_t... kNumbers>
  constexpr Word list_fields(std::index_sequence<kNumbers...>) {
    const bool found[] = {
        false, list_field<kHops>(field_of(Of<Owner>(), NameNumber<kNumbers>(), Best()))...};
    Word field_count = 0;
    for (bool is_field : found) field_count += is_field;
    return field_count;
  }

  template <int kHops>
  constexpr bool list_field(NoField) {
    return false;
  }

  template <int kHops, class Value>
  constexpr bool list_field(Field<Value> field) {
    using Plain = Of<std::remove_cv_t<Value>>;
    const Type type = std::is_pointer<Value>::value ? passed(Plain()) : stored(Plain());
    list<kHops>(Plain(), type, {field.field_name, field.offset});
    return true;
  }
};

}  // namespace glue
}  // namespace nvcc_plugin
