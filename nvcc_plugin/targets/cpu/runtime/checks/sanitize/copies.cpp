#include "copies.h"

#include <string.h>

#include "engine/block.h"
#include "findings.h"

namespace nvcc_plugin::checks {
namespace {

// Only whole elements count, since a struct may hold padding. This much is taken for more than
// that.
constexpr size_t kUnknownElementBytes = 16;

// With no flag, the flags of a larger copy would cost as much as the copy.
constexpr size_t kLargestFollowed = 1 << 20;

bool is_unwritten(const Tracked& memory, size_t offset, size_t size) {
  for (size_t byte = offset; byte < offset + size; ++byte) {
    if (memory.written[byte] || static_cast<unsigned char>(memory.span.start[byte]) != kPoison) {
      return false;
    }
  }
  return true;
}

void check_copy_to_host(const void* destination, const char* source, size_t size) {
  if (engine::on_device() || size == 0 || engine::find_allocation(destination).symbol) return;
  const Tracked& memory = *nearest_allocation(source);
  const size_t start = source - memory.span.start;
  if (!memchr(memory.written + start, 0, size)) return;
  size_t step = memory.element.size > 1 ? memory.element.size : kUnknownElementBytes;
  if (step > size) step = size;
  Finding finding = {"uninitialised copy", {}, {}, &memory};
  for (size_t offset = start; offset + step <= start + size; offset += step) {
    if (!is_unwritten(memory, offset, step)) continue;
    if (!finding.address) finding.address = memory.span.start + offset;
    finding.size += step;
  }
  if (!finding.address) return;
  finding.event.stamp.site = site_of_host_call();
  report_finding(finding);
}

// The flags that say which of these bytes were written, or null.
char* written_flags(const void* start, size_t size) {
  Tracked* memory = nearest_allocation(start);
  if (!memory || !memory->knows_written() || !memory->span.contains(start)) return nullptr;
  const size_t offset = static_cast<const char*>(start) - memory->span.start;
  if (!is_thorough && size > kLargestFollowed) return stop_tracking_writes(*memory), nullptr;
  return offset + size <= memory->span.size ? memory->written + offset : nullptr;
}

}  // namespace

void CopyCheck::filled(const void* start, size_t size) {
  Tracked* const memory = nearest_allocation(start);
  if (memory && memory->span.start == start && memory->span.size == size) {
    return stop_tracking_writes(*memory);
  }
  if (char* flags = written_flags(start, size)) memset(flags, 1, size);
}

// The source is open to the host.
void CopyCheck::copied(const void* destination, const void* source, size_t size) {
  char *to = written_flags(destination, size), *from = written_flags(source, size);
  if (to && from) {
    memmove(to, from, size);
  } else if (to) {
    filled(destination, size);
  } else if (from && is_thorough) {
    check_copy_to_host(destination, static_cast<const char*>(source), size);
  }
}

}  // namespace nvcc_plugin::checks
