#include "copies.h"

#include <string.h>

#include "engine/block.h"
#include "findings.h"

namespace nvcc_plugin::checks {
namespace {

// Only whole elements count, since a struct may hold padding. This much is taken for more than
// that.
constexpr size_t kUnknownElementBytes = 16;

// With no flag, the flags of more than this would cost too much. Copies of a whole array need none.
constexpr long long kMostBytesFollowed = 64 << 20;
long long bytes_left_to_follow = kMostBytesFollowed;

bool is_unwritten(const Tracked& memory, size_t offset, size_t size) {
  for (size_t byte = offset; byte < offset + size; ++byte) {
    if (memory.written[byte] || !memory.is_as_allocated(byte)) {
      return false;
    }
  }
  return true;
}

void check_copy_to_host(const Tracked& memory, const char* source, size_t size) {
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
  Tracked* memory = array_at(start);
  if (!memory || !memory->knows_written()) return nullptr;
  const size_t offset = static_cast<const char*>(start) - memory->span.start;
  return offset + size <= memory->span.size ? memory->written + offset : nullptr;
}

bool can_follow(size_t size) {
  return is_sanitizing || __atomic_sub_fetch(&bytes_left_to_follow, size, __ATOMIC_RELAXED) >= 0;
}

}  // namespace

void CopyCheck::call_began() { bytes_left_to_follow = kMostBytesFollowed; }

void CopyCheck::filled(const void* start, size_t size) {
  Tracked* const memory = array_at(start);
  if (!memory) return;
  char* const flags = written_flags(start, size);
  if (flags && size < memory->span.size && can_follow(size)) {
    memset(flags, 1, size);
  } else {
    memory->is_filled = true;
  }
}

// The source is open to the host.
void CopyCheck::copied(const void* destination, const void* source, size_t size) {
  char *to = written_flags(destination, size), *from = written_flags(source, size);
  if (to && from && can_follow(size)) return void(memmove(to, from, size));
  filled(destination, size);
}

void CopyCheck::fetched(const Tracked& memory, engine::Span bytes) {
  if (is_sanitizing && bytes.size && written_flags(bytes.start, bytes.size)) {
    check_copy_to_host(memory, bytes.start, bytes.size);
  }
}

}  // namespace nvcc_plugin::checks
