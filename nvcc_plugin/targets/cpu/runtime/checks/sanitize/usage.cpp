#include "usage.h"

#include <algorithm>

#include "checks/streams/pending.h"

namespace nvcc_plugin::checks {
namespace {

Extent extent_of(const Footprint& footprint, const Tracked& memory, Use use) {
  Extent extent;
  for (const engine::Span span : footprint.ranges_near(memory, use).spans()) {
    const char* const start = std::max(span.start, memory.span.start);
    const char* const end = std::min(span.end(), memory.span.end());
    if (start < end) extent = extent.joined(extent_in(memory, start, end - start));
  }
  return extent;
}

}  // namespace

Extent Extent::joined(Extent other) const {
  if (!*this || !other) return other ? other : *this;
  return {std::min(first, other.first), std::max(end, other.end)};
}

Usage::Usage(const CheckedLaunch& launch, const Tracked& array) : memory(&array) {
  const Footprint& footprint = pending::footprint_of(launch.grid.command);
  const Extent updated = extent_of(footprint, array, Use::atomic);
  read = extent_of(footprint, array, Use::read).joined(updated);
  written = extent_of(footprint, array, Use::write).joined(updated);
}

// An unchecked block may have been there, but then it has left only zeros.
bool is_fresh(const Tracked& memory, Extent bytes) {
  if (!memory.written || memory.is_filled || memory.is_host_visible) return false;
  const engine::HostAccess access(memory.span.start + bytes.first, bytes.end - bytes.first);
  const size_t element =
      std::min<size_t>(std::max(memory.element.size, 1U), bytes.end - bytes.first);
  for (size_t byte = 0; byte < element; ++byte) {
    for (const size_t each : {bytes.first + byte, bytes.end - 1 - byte}) {
      if (memory.written[each] || !memory.is_as_allocated(each)) return false;
    }
  }
  return true;
}

long long report_at(const Issued& work, Finding finding) {
  const Issued works[2] = {work};
  finding.event.stamp.site = work.site;
  finding.works = works;
  return report_finding(finding);
}

}  // namespace nvcc_plugin::checks
