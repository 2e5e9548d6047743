#include "closed_pages.h"

#ifdef __linux__
#include <ucontext.h>
#endif

#include "checks/sanitize/budget.h"
#include "checks/sanitize/tracked.h"
#include "engine/faults.h"
#include "events.h"

#ifdef __linux__
extern "C" __attribute__((weak)) char nvcc_plugin_may_close_any_page;
#endif

namespace nvcc_plugin::checks {
namespace {

// A call of mprotect costs 1, and 1 more for this many bytes.
constexpr size_t kBytesPerCost = 256 << 10;
constexpr size_t kRangesPerCost = 32;
constexpr unsigned long long kCostAllowed = 6'000;
constexpr unsigned long long kCostAllowedToSanitize = 2'000'000;

// Each takes a mapping of its own, of which a process has only so many.
constexpr size_t kMostRangesClosed = 1024;

bool is_write_fault([[maybe_unused]] void* context) {
#if defined(__x86_64__) && defined(__linux__)
  constexpr greg_t kWriteFault = 2;
  return static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR] & kWriteFault;
#else
  return false;
#endif
}

// Each costs two signals. This many get a loop through one page of 4-byte elements.
constexpr unsigned kMostSteps = 1024;

__thread engine::Span stepping_in;

bool set_single_step([[maybe_unused]] void* context, [[maybe_unused]] bool is_on) {
#if defined(__x86_64__) && defined(__linux__)
  constexpr greg_t kTrapFlag = 0x100;
  greg_t& flags = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL];
  flags = is_on ? flags | kTrapFlag : flags & ~kTrapFlag;
  return true;
#else
  return false;
#endif
}

bool may_close_any_page() {
#ifdef __linux__
  return &nvcc_plugin_may_close_any_page;
#else
  return false;
#endif
}

// Its first and last page may also hold other things than the allocation.
engine::Span with_partial_pages(engine::Span bytes) {
  const engine::Span pages = engine::pages_around(bytes);
  const Tracked* const memory = nearest_allocation(bytes.start);
  const bool is_own = memory && memory->watchable.contains(pages.start) &&
                      memory->watchable.contains(pages.end() - 1);
  return is_own ? pages : bytes;
}

Ranges pages_within(const Ranges& bytes) {
  const uintptr_t page = engine::system_page_bytes();
  Ranges pages;
  const char* closed_until = nullptr;
  for (engine::Span span : bytes.spans()) {
    if (span.end() <= closed_until) continue;
    if (may_close_any_page()) span = with_partial_pages(span);
    closed_until = span.end();
    const uintptr_t start = engine::round_up(reinterpret_cast<uintptr_t>(span.start), page);
    const uintptr_t end = reinterpret_cast<uintptr_t>(span.end()) / page * page;
    if (start < end) pages.add({reinterpret_cast<char*>(start), end - start});
    if (pages.spans().size() == kMostRangesClosed) break;
  }
  pages.tidy();
  return pages;
}

// A call of mprotect takes longer than a small launch, so none is spent on a range twice.
Ranges without_those_in(const Ranges& pages, const Ranges& others) {
  Ranges rest;
  const engine::Span *other = others.spans().begin(), *const end = others.spans().end();
  for (const engine::Span& span : pages.spans()) {
    while (other != end && other->start < span.start) ++other;
    if (other == end || other->start != span.start || other->size != span.size) rest.add(span);
  }
  rest.tidy();
  return rest;
}

}  // namespace

bool ClosedPages::can_close() const {
#ifdef __linux__
  return cost_ < (is_sanitizing ? kCostAllowedToSanitize : kCostAllowed) && events::listening();
#else
  return false;
#endif
}

void ClosedPages::protect(engine::Span pages, int protection) {
  cost_ += 1 + pages.size / kBytesPerCost;
  mprotect(pages.start, pages.size, protection);
}

void ClosedPages::close(const Ranges& written, const Ranges& used) {
  // Going through the ranges costs time too.
  cost_ += used.spans().size() / kRangesPerCost;
  if (used.spans().empty() || !engine::handles_own_signals()) return;
  written_ = pages_within(written);
  used_ = written == used ? Ranges() : without_those_in(pages_within(used), written_);
  for (const engine::Span& pages : used_.spans()) protect(pages, PROT_READ);
  for (const engine::Span& pages : written_.spans()) protect(pages, PROT_NONE);
}

void ClosedPages::open_all() {
  for (const Ranges* ranges : {&written_, &used_}) {
    for (const engine::Span& pages : ranges->spans()) protect(pages, PROT_READ | PROT_WRITE);
  }
  written_ = used_ = {};
}

bool ClosedPages::open(engine::Span bytes) {
  const engine::Span pages = engine::pages_around(bytes);
  written_.remove(pages);
  used_.remove(pages);
  return mprotect(pages.start, pages.size, PROT_READ | PROT_WRITE) == 0;
}

bool ClosedPages::begin_step(void* address, void* context) {
  const engine::Span byte = {static_cast<char*>(address), 1};
  if (steps_ == kMostSteps || stepping_in.size || !overlaps(byte)) return false;
  if (!set_single_step(context, true)) return false;
  ++steps_;
  stepping_in = engine::pages_around(byte);
  return mprotect(stepping_in.start, stepping_in.size, PROT_READ | PROT_WRITE) == 0;
}

bool ClosedPages::end_step(void* context) {
  const engine::Span page = std::exchange(stepping_in, {});
  if (!page.size) return false;
  set_single_step(context, false);
  if (overlaps(page))
    mprotect(page.start, page.size, written_.first_in(page) ? PROT_NONE : PROT_READ);
  return true;
}

bool ClosedPages::was_write(void* address, void* context) const {
  return is_write_fault(context) || !written_.first_in({static_cast<char*>(address), 1});
}

}  // namespace nvcc_plugin::checks
