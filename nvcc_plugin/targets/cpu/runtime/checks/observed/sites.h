// Names each place in the program's code, with the calls that led to it, by a small number.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "by_rank.h"
#include "events.h"

namespace nvcc_plugin::checks {

// 0 is nowhere.
using Site = uint32_t;
constexpr unsigned kSiteBits = 19;

// The site of `code` in the calls that the running thread of a kernel is in.
Site site_of(uintptr_t code);

// Those that a thread is in. Deep recursion would use up the sites, so it is only counted.
struct Calls {
  Site site;
  unsigned depth;
};

NVCC_PLUGIN_ALWAYS_INLINE Site calling_site(size_t rank) { return state_of<Calls>(rank).site; }

// Call as an observed block begins.
void begin_following_threads();

// The site of the caller, which is host code.
Site site_of_host_call();
Site site_of_host_code(uintptr_t code);

// Whether any kernel has called a function that was not inlined.
bool has_followed_call();

// Adds the site's addresses in the program's file, innermost first.
void write_site(events::Record& record, const char* key, Site site);

}  // namespace nvcc_plugin::checks
