#include "nvcc_plugin/libraries/calls.h"

#include <set>
#include <string>

#include "checks/calls.h"
#include "engine/allocations.h"

namespace nvcc_plugin::calls {
inline namespace nvcc_plugin_uses_calls {

bool begin_call() {
  engine::stop_reusing_addresses();
  return checks::begin_call();
}

void name_array(const void* start, const char* name) {
  static auto& names = *new std::set<std::string>;
  if (*name) checks::name_allocation(start, names.insert(name).first->c_str());
}

void note_returned(void* start, size_t count, size_t element_bytes) {
  checks::note_returned({static_cast<char*>(start), count * element_bytes}, element_bytes);
}

void end_call() { checks::flush_findings(); }

}  // namespace nvcc_plugin_uses_calls
}  // namespace nvcc_plugin::calls
