#include "twins.h"

#include "budget.h"
#include "containers/map.h"

namespace nvcc_plugin::checks {

struct TwinPair {
  uintptr_t fast;
  uintptr_t checked;
};

#ifdef __ELF__
// The linker defines these around a section of that name, if there is one.
extern "C" __attribute__((weak)) const TwinPair __start_nvcc_plugin_twins[],
    __stop_nvcc_plugin_twins[];
#endif

namespace {

struct Twins : Map<uintptr_t, uintptr_t> {
  Twins() {
#ifdef __ELF__
    for (auto* pair = __start_nvcc_plugin_twins; pair != __stop_nvcc_plugin_twins; ++pair) {
      insert(pair->fast, pair->checked);
      insert(pair->checked, pair->checked);  // Only a twin may have taken its address.
    }
#endif
  }
};

}  // namespace

uintptr_t twin_of(uintptr_t fast) {
  if (is_built_for_sanitize()) return fast;
  const Twins& twins = engine::singleton<Twins>();
  const auto found = twins.find(fast);
  return found == twins.end() ? 0 : found->second;
}

}  // namespace nvcc_plugin::checks
