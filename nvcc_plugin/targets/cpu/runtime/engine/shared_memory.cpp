#include "shared_memory.h"

#include <nvcc_plugin/engine/atomic.h>
#include <nvcc_plugin/engine/library.h>
#include <nvcc_plugin/engine/variables.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "block.h"
#include "observer.h"

namespace nvcc_plugin::engine {
namespace {

constexpr size_t kDynamicSharedBytes = 256 << 10;  // More than any GPU allows.
constexpr size_t kSharedAlignment = 256;

}  // namespace

__thread size_t shared_span_start;

SharedMemory::SharedMemory()
    : span_{map_pages(kSharedSpanBytes, PROT_NONE), kSharedSpanBytes},
      gap_(checking_memory() ? kPageBytes : kSharedAlignment) {
  if (!span_.start) {
    perror("nvcc-plugin could not reserve shared memory");
    abort();
  }
  shared_span_start = reinterpret_cast<size_t>(span_.start);
  used_ = 2 * kPageBytes;
  reserve(nullptr, kDynamicSharedBytes, kSharedAlignment, {});
}

SharedMemory::~SharedMemory() { munmap(span_.start, span_.size); }

void* SharedMemory::reserve(const char* name, size_t size, size_t alignment, ElementType element) {
  used_ = round_up(used_, alignment);
  char* start = span_.start + used_;
  const size_t end = used_ + round_up(size, kSharedAlignment) + gap_;
  if (end + kPageBytes > span_.size) {
    raise_fault(Status::launch_out_of_resources, "The program has too many __shared__ variables.");
  }
  used_ = end;
  mprotect(span_.start + kPageBytes, round_up(used_, kPageBytes), PROT_READ | PROT_WRITE);
  if (observer) observer->shared_reserved(start, size);
  variables_.push_back({{start, size}, name, element, kernel_});
  return start;
}

// On a GPU a launch seldom meets the values that the one before it left.
void SharedMemory::begin_launch(const Kernel& kernel, size_t dynamic_bytes) {
  kernel_ = variables_[0].first_user = &kernel;
  variables_[0].span.size = dynamic_bytes;
  if (checking_memory()) return;
  for (const SharedVariable& variable : variables_) {
    if (variable.first_user == kernel_) memset(variable.span.start, 0, variable.span.size);
  }
}

void* SharedMemory::declare_dynamic(const char* name, const ElementType* element) {
  declarations_.push_back({name, element, kernel_});
  return variables_[0].span.start;
}

// A kernel that was the first to come to none uses one of another kernel's.
DynamicDeclaration SharedMemory::dynamic_declaration() const {
  bool has_its_own = false;
  for (const DynamicDeclaration& each : declarations_) has_its_own |= each.first_user == kernel_;
  DynamicDeclaration found;
  for (const DynamicDeclaration& each : declarations_) {
    if (has_its_own && each.first_user != kernel_) continue;
    if (found.name && (strcmp(found.name, each.name) || found.element != each.element)) return {};
    found = each;
  }
  return found;
}

const SharedVariable& SharedMemory::nearest(const void* address) const {
  size_t low = 0;
  for (size_t high = variables_.size(); high - low > 1;) {
    const size_t middle = (low + high) / 2;
    const bool is_before = address < variables_[middle].span.start - gap_ / 4;
    (is_before ? high : low) = middle;
  }
  return variables_[low];
}

void* reserve_shared(const char* name, size_t size, size_t alignment, ElementType element) {
  return Block::of_this_thread().shared.reserve(name, size, alignment, element);
}

void* shared_memset(void* destination, int value, size_t size) {
  memset(destination, value, size);
  if (on_device()) current_block->yield();
  return destination;
}

void* declare_dynamic_shared(const char* name, const ElementType* element) {
  return Block::of_this_thread().shared.declare_dynamic(name, element);
}

}  // namespace nvcc_plugin::engine
