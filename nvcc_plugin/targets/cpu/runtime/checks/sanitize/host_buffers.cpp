#include "host_buffers.h"

#ifdef __GLIBC__
#include <malloc.h>
#include <unistd.h>
#endif

#include "budget.h"
#include "findings.h"

namespace nvcc_plugin::checks {
namespace {

#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)

// What glibc keeps before each block. A block may also use the first word of the next header.
struct Header {
  size_t previous_size;
  size_t size_and_flags;

  size_t size() const { return size_and_flags & ~size_t{7}; }
  bool is_mapped_alone() const { return previous_size == 0 && (size_and_flags & 7) == 2; }
};

constexpr size_t kSmallestPage = 4096;

// In a whole run.
constexpr long long kHeapSteps = 500'000;
constexpr long long kThoroughHeapSteps = 100'000'000;

// Blocks lie end to end from the start of the heap, so a walk finds the one that holds an address.
engine::Span block_in_heap(const char* address) {
  char* const end = static_cast<char*>(sbrk(0));
  static char* const start = end - mallinfo2().arena;
  static const bool is_glibcs = engine::is_mapped(start);
  if (!is_glibcs || address < start || address >= end) return {};
  static thread_local long long steps_left = is_thorough ? kThoroughHeapSteps : kHeapSteps;
  for (char* at = start; at + sizeof(Header) < end && --steps_left > 0;) {
    const size_t size = reinterpret_cast<const Header*>(at)->size();
    if (size < sizeof(Header) || size % sizeof(Header) || size >= size_t(end - at)) break;
    const engine::Span block = {at + sizeof(Header), size - sizeof(size_t)};
    if (block.contains(address)) return block;
    at += size;
  }
  return {};
}

engine::Span block_holding(char* address) {
  if (const engine::Span block = block_in_heap(address); block.start) return block;
  if (reinterpret_cast<uintptr_t>(address) % kSmallestPage != sizeof(Header)) return {};
  const Header& header = reinterpret_cast<const Header*>(address)[-1];
  const bool is_block = header.is_mapped_alone() && header.size() % kSmallestPage == 0 &&
                        header.size() > 0 && engine::is_mapped(address + header.size() / 2);
  return is_block ? engine::Span{address, header.size() - sizeof(Header)} : engine::Span{};
}

#else

engine::Span block_holding(char*) { return {}; }

#endif

}  // namespace

size_t check_host_buffer(engine::Span bytes, bool is_write, Site site) {
  // Another thread may be changing the heap, so a walk counts only if a second agrees.
  const engine::Span block = block_holding(bytes.start);
  if (!block.start || bytes.end() <= block.end()) return bytes.size;
  if (block_holding(bytes.start).end() != block.end()) return bytes.size;
  Tracked buffer;
  buffer.span = block;
  buffer.kind = "host";
  Finding finding = {"host overrun", {{}, is_write}, {}, &buffer, bytes.start, bytes.size};
  finding.event.stamp.site = site;
  report_finding(finding);
  return block.end() - bytes.start;
}

}  // namespace nvcc_plugin::checks
