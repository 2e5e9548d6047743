// A launch's arguments, by the names that the kernel gives them.
#pragma once

#include <nvcc_plugin/engine/kernel.h>
#include <string.h>

#include <string>

#include "containers/vector.h"

namespace nvcc_plugin::checks {

struct Parameter {
  std::string name;  // Empty if the kernel gives none. The members of a pack share its name.
  engine::ParameterType type;
  const void* value;
  bool is_reference;  // Its value is then the address.
};

inline Vector<Parameter> parameters_of(const engine::Invocation& call) {
  Vector<Parameter> parameters;
  const char* names = call.parameter_names;
  for (unsigned index = 1; index < call.count; ++index) {
    const std::string name(names, strcspn(names, " .&"));
    const bool is_reference = names[name.size()] == '&';
    if (names[name.size() + is_reference] == ' ') names += name.size() + is_reference + 1;
    const bool is_made_up = name.rfind("__parameter_", 0) == 0;
    parameters.push_back(
        {is_made_up ? "" : name, call.types[index], call.arguments[index], is_reference});
  }
  return parameters;
}

}  // namespace nvcc_plugin::checks
