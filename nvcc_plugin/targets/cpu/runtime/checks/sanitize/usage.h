// How far a launch that has just ended went in one of its arrays.
#pragma once

#include "check.h"
#include "findings.h"

namespace nvcc_plugin::checks {

// Offsets from the first byte that was used to just past the last. Both are 0 if none was.
struct Extent {
  size_t first = 0;
  size_t end = 0;

  explicit operator bool() const { return end > 0; }
  Extent joined(Extent other) const;
  bool overlaps(Extent other) const { return first < other.end && other.first < end; }
};

// It tells only of the checked blocks, which include the first and the last.
struct Usage {
  Usage(const CheckedLaunch& launch, const Tracked& array);

  Extent whole() const { return read.joined(written); }

  const Tracked* memory;
  Extent read;  // An atomic function both reads and writes.
  Extent written;
};

inline Extent extent_in(const Tracked& memory, const void* start, size_t size) {
  const size_t first = static_cast<const char*>(start) - memory.span.start;
  return {first, first + size};
}

// Nothing at all has written these bytes, as far as their first and last tell.
bool is_fresh(const Tracked& memory, Extent bytes);

inline Issued issued_as(const engine::Grid& grid) {
  return {grid.kernel.name, true, false, grid.command.site};
}

// For a finding about an array, on the line of host code that issued `work`.
long long report_at(const Issued& work, Finding finding);

}  // namespace nvcc_plugin::checks
