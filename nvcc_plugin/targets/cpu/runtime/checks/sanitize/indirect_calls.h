// Shows the checks where a call through a pointer is about to go.
//
// On x86-64 the compilers can send each such call through a function of ours: see
// targets/cpu/settings.py.
#pragma once

namespace nvcc_plugin::checks::indirect_calls {

#if defined(__x86_64__) && defined(__ELF__)
constexpr bool kCanBeWatched = true;
#else
constexpr bool kCanBeWatched = false;
#endif

// While this is on, each such call in instrumented code first goes to host_code::check_call().
void watch(bool is_on);

}  // namespace nvcc_plugin::checks::indirect_calls
