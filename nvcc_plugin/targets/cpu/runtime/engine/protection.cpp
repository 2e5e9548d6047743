#include "protection.h"

#include <nvcc_plugin/engine/memory.h>
#include <stdio.h>
#include <stdlib.h>

#include "containers/map.h"
#include "containers/vector.h"

namespace nvcc_plugin::engine {
namespace {

#if defined(PKEY_DISABLE_ACCESS) && defined(__x86_64__)

int protection_key() {
  static const int key =
      getenv("NVCC_PLUGIN_NO_PROTECTION_KEYS") ? -1 : pkey_alloc(0, PKEY_DISABLE_ACCESS);
  return key;
}

void allow_key(bool is_allowed) {
  pkey_set(protection_key(), is_allowed ? 0 : PKEY_DISABLE_ACCESS);
}

bool assign_key(Span pages) {
  return pkey_mprotect(pages.start, pages.size, PROT_READ | PROT_WRITE, protection_key()) == 0;
}

#else

int protection_key() { return -1; }
void allow_key(bool) {}
bool assign_key(Span) { return false; }

#endif

// Closing pages and opening them again may take this share of the program's time.
constexpr long long kTimePerCredit = 8;
constexpr long long kMostIdleCredit = 4 * kMillisecond;
constexpr long long kFixedCost = 10'000;  // Two system calls and a signal.
constexpr size_t kBytesPerNanosecond = 32;
constexpr size_t kTriedAtOnce = 64;

class ClosablePages {
 public:
  void track(Span pages) {
    Lock lock(mutex_);
    mprotect(pages.start, pages.size, PROT_NONE);
    by_end_[pages.end()] = {pages, false};
  }

  void forget(Span pages) {
    Lock lock(mutex_);
    by_end_.erase(pages.end());
  }

  bool open(const void* address) {
    Lock lock(mutex_);
    const auto found = by_end_.upper_bound(static_cast<const char*>(address));
    if (found == by_end_.end() || !found->second.pages.contains(address)) return false;
    Entry& entry = found->second;
    if (entry.is_open) return true;
    open_ends_.push_back(found->first);
    return entry.is_open =
               mprotect(entry.pages.start, entry.pages.size, PROT_READ | PROT_WRITE) == 0;
  }

  void enter() {
    Lock lock(mutex_);
    if (users_++ > 0) return;
    earn();
    if (credit_ > kMostIdleCredit) credit_ = kMostIdleCredit;
  }

  void leave() {
    Lock lock(mutex_);
    if (--users_ > 0) return;
    earn();
    if (credit_ < kFixedCost) return;
    // Only the latest are tried, or each launch would cost as much as there are allocations.
    const size_t count = open_ends_.size();
    size_t kept = count > kTriedAtOnce ? count - kTriedAtOnce : 0;
    for (size_t index = kept; index < count; ++index) {
      const auto found = by_end_.find(open_ends_[index]);
      if (found != by_end_.end() && !close(found->second)) open_ends_[kept++] = found->first;
    }
    open_ends_.resize(kept);
  }

 private:
  struct Entry {
    Span pages;
    bool is_open;
  };

  void earn() {
    const long long time = now();
    credit_ += (time - earned_until_) / kTimePerCredit;
    earned_until_ = time;
  }

  bool close(Entry& entry) {
    const long long cost = kFixedCost + entry.pages.size / kBytesPerNanosecond;
    if (cost > credit_) return false;
    credit_ -= cost;
    mprotect(entry.pages.start, entry.pages.size, PROT_NONE);
    entry.is_open = false;
    return true;
  }

  Mutex mutex_;
  Map<const char*, Entry> by_end_;
  Vector<const char*> open_ends_;
  unsigned users_ = 0;
  long long credit_ = 0;
  long long earned_until_ = 0;
};

__thread unsigned access_depth;

void begin_access() {
  if (access_depth++ > 0) return;
  if (protection_key() >= 0) {
    allow_key(true);
  } else {
    singleton<ClosablePages>().enter();
  }
}

void end_access() {
  if (--access_depth > 0) return;
  if (protection_key() >= 0) {
    allow_key(false);
  } else {
    singleton<ClosablePages>().leave();
  }
}

// A debugger would stop at each fault that opens a page.
bool is_debugged() {
  static const bool has_tracer = [] {
    FILE* const status = fopen("/proc/self/status", "re");
    int tracer = 0;
    for (char line[256]; status && fgets(line, sizeof line, status);) {
      sscanf(line, "TracerPid: %d", &tracer);
    }
    if (status) fclose(status);
    return tracer != 0;
  }();
  return has_tracer;
}

}  // namespace

void close_to_host(Span pages) {
  if (protection_key() >= 0) {
    assign_key(pages);
  } else if (!is_debugged()) {
    singleton<ClosablePages>().track(pages);
  }
}

void forget_closed(Span pages) {
  if (protection_key() < 0) singleton<ClosablePages>().forget(pages);
}

bool open_closed_pages(const void* address) {
  if (protection_key() < 0) return singleton<ClosablePages>().open(address);
  allow_key(true);  // A signal handler starts without the key, and may never return.
  return false;
}

KernelAccess::KernelAccess() { begin_access(); }
KernelAccess::~KernelAccess() { end_access(); }

HostAccess::HostAccess(const void* start, size_t) {
  begin_access();
  if (protection_key() < 0) singleton<ClosablePages>().open(start);
}

HostAccess::~HostAccess() { end_access(); }

}  // namespace nvcc_plugin::engine
