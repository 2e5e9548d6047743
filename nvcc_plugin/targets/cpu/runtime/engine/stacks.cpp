#include "stacks.h"

#ifdef NVCC_PLUGIN_UCONTEXT
#include <ucontext.h>
#endif

namespace nvcc_plugin::engine {
namespace {

constexpr size_t kSmallestStackBytes = 64 << 10;

// Stacks a whole number of pages apart would all compete for the same few cache sets.
constexpr size_t kStaggerBytes = 4096 + 5 * 64;

}  // namespace

Stacks::~Stacks() {
  if (span_.start) munmap(span_.start, span_.size);
}

bool Stacks::reserve(unsigned count) {
  if (count <= count_) return true;
  if (span_.start) munmap(span_.start, span_.size);
  span_ = {};
  count_ = 0;
  for (size_t bytes = bytes_each_; bytes >= kSmallestStackBytes; bytes /= 3) {
    stride_ = bytes + kStaggerBytes;
    const size_t size = round_up(2 * kPageBytes + count * stride_, kPageBytes);
    char* start = map_pages(size);
    if (!start) continue;
    // A guard for each stack would exceed the system's limit on mappings when cores are many.
    mprotect(start, kPageBytes, PROT_NONE);
    mprotect(start + size - kPageBytes, kPageBytes, PROT_NONE);
#ifdef MADV_NOHUGEPAGE
    madvise(start, size, MADV_NOHUGEPAGE);
#endif
    span_ = {start, size};
    count_ = count;
    return true;
  }
  return false;
}

void Stacks::enter(void (*entry)()) const {
  Context caller = {}, first = {};
#ifdef NVCC_PLUGIN_UCONTEXT
  ucontext_t unused;
  caller.stack = &unused;
#endif
  prepare(first, 0, entry);
  switch_context({&caller, &first});
  __builtin_unreachable();
}

#ifdef NVCC_PLUGIN_UCONTEXT

// Each fiber's ucontext_t lies just above its stack.
char* Stacks::top(unsigned index) const {
  return span_.start + kPageBytes + (index + 1) * stride_ - round_up(sizeof(ucontext_t), 64);
}

void Stacks::adopt(Context& context, unsigned index) const { context.stack = top(index); }

void Stacks::prepare(Context& context, unsigned index, void (*entry)()) const {
  context = {top(index), top(index), nullptr};
  auto* saved = static_cast<ucontext_t*>(context.stack);
  getcontext(saved);
  saved->uc_stack.ss_size = stride_ - round_up(sizeof(ucontext_t), 64);
  saved->uc_stack.ss_sp = top(index) - saved->uc_stack.ss_size;
  saved->uc_link = nullptr;
  makecontext(saved, entry, 0);
}

const char* Stacks::bottom(const Context& context) { return static_cast<char*>(context.frame); }

__attribute__((noinline)) void switch_context(Handover handover) {
  if (handover.from == handover.to) return;
  __builtin_unwind_init();  // Puts the caller's registers on the stack, above `marker`.
  void* marker = nullptr;
  handover.from->frame = &marker;
  swapcontext(static_cast<ucontext_t*>(handover.from->stack),
              static_cast<ucontext_t*>(handover.to->stack));
}

#else

char* Stacks::top(unsigned index) const { return span_.start + kPageBytes + (index + 1) * stride_; }

void Stacks::adopt(Context&, unsigned) const {}

void Stacks::prepare(Context& context, unsigned index, void (*entry)()) const {
#ifdef __x86_64__
  constexpr size_t kReturnAddressBytes = 8;  // A function expects a call to have pushed one.
#else
  constexpr size_t kReturnAddressBytes = 0;
#endif
  context = {top(index) - kReturnAddressBytes, nullptr, reinterpret_cast<void*>(entry)};
}

const char* Stacks::bottom(const Context& context) { return static_cast<char*>(context.stack); }

#endif

}  // namespace nvcc_plugin::engine
