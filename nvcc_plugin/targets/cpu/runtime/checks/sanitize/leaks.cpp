#include "leaks.h"

#include <stdlib.h>
#include <string.h>

#include "containers/map.h"
#include "findings.h"

namespace nvcc_plugin::checks::leaks {

// After a fault nothing can be freed.
void LeakCheck::device_ending() {
  if (!getenv("NVCC_PLUGIN_LEAK_CHECK") || engine::sticky_fault() != engine::Status::success)
    return;
  Vector<const Tracked*> leaked;
  Map<Site, size_t> bytes_by_line;
  for (const Tracked* memory = allocations_around(nullptr).after; memory;
       memory = allocations_around(memory->span.start).after) {
    if (memory->is_freed || memory->is_variable || strcmp(memory->kind, "registered") == 0)
      continue;
    leaked.push_back(memory);
    bytes_by_line[memory->allocated_at] += memory->span.size;
  }
  for (const Tracked* memory : leaked) {
    const size_t bytes = bytes_by_line[memory->allocated_at];
    Finding finding = {
        bytes == memory->span.size ? "leak" : "leaks", {}, {}, nullptr, nullptr, bytes};
    finding.event.stamp.site = memory->allocated_at;
    report_finding(finding);
  }
}

}  // namespace nvcc_plugin::checks::leaks
