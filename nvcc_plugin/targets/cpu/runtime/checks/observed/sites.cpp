#include "sites.h"

#include <unwind.h>

#include "checks/access.h"
#include "containers/map.h"
#include "engine/block.h"
#include "engine/worker_state.h"
#include "image.h"
#include "state.h"

namespace nvcc_plugin::checks {
namespace {

constexpr Site kMostSites = 1 << kSiteBits;
constexpr unsigned kFramesKept = kFirstDeepCall - 1;
constexpr unsigned kHostFramesKept = 16;
constexpr unsigned kRecentSites = 1024;

struct Frame {
  uintptr_t code;
  Site caller;
};

Frame frames[kMostSites];

struct SiteTable {
  engine::Mutex mutex;
  Map<std::pair<uintptr_t, Site>, Site> sites;
};

struct RecentSite {
  Frame frame;
  Site site;
};

struct RecentSites {
  RecentSite at[kRecentSites];
};

__thread RecentSites* recent_sites;
bool has_call;

Site look_up(uintptr_t code, Site caller) {
  SiteTable& table = engine::singleton<SiteTable>();
  engine::Lock lock(table.mutex);
  const Site fresh = table.sites.size() + 1;
  const auto known = table.sites.find({code, caller});
  if (known != table.sites.end()) return known->second;
  if (fresh == kMostSites) return caller;
  frames[fresh] = {code, caller};
  return table.sites[{code, caller}] = fresh;
}

}  // namespace

void begin_following_threads() {
  engine::worker_state(recent_sites);
  ready_states<Calls>();
  set_running_rank(0);
  state_of<Calls>() = {};
}

__attribute__((noinline)) Site site_of(uintptr_t code) {
  const Site caller = state_of<Calls>().site;
  RecentSite& recent = recent_sites->at[(code + caller * 389) % kRecentSites];
  if (recent.frame.code != code || recent.frame.caller != caller) {
    recent = {{code, caller}, look_up(code, caller)};
  }
  return recent.site;
}

Site site_of_host_code(uintptr_t code) { return look_up(code, 0); }

Site site_of_host_call() {
  if (!events::can_unwind()) return 0;
  struct Trace {
    uintptr_t codes[kHostFramesKept];
    unsigned count = 0;
  } trace;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* opaque) {
        Trace& found = *static_cast<Trace*>(opaque);
        int was_interrupted = 0;  // Then it is no return address, which write_site() expects.
        const uintptr_t code = _Unwind_GetIPInfo(context, &was_interrupted);
        found.codes[found.count++] = code + (was_interrupted != 0);
        return found.count < kHostFramesKept ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &trace);
  Site site = 0;
  while (trace.count) site = look_up(trace.codes[--trace.count], site);
  return site;
}

bool has_followed_call() { return has_call; }

void on_call(uintptr_t code) {
  Calls& calls = state_of<Calls>();
  if (++calls.depth > kFramesKept) return on_deep_call(calls.depth, code);
  calls.site = site_of(code);
}

void on_return() {
  Calls& calls = state_of<Calls>();
  if (calls.depth > 0 && !has_call) has_call = true;  // At depth 0 it is the kernel that ends.
  if (calls.depth > 0 && calls.depth-- <= kFramesKept) calls.site = frames[calls.site].caller;
}

void write_site(events::Record& record, const char* key, Site site) {
  long long addresses[kHostFramesKept];
  size_t count = 0;
  for (; site && count < kHostFramesKept; site = frames[site].caller) {
    // A return address belongs to the instruction after the call, and so may to the next line.
    if (const uintptr_t address = address_in_file(frames[site].code))
      addresses[count++] = address - 1;
  }
  record.integers(key, addresses, count);
}

}  // namespace nvcc_plugin::checks
