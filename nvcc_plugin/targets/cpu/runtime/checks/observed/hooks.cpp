// What only observed code calls, for either purpose.
#include <nvcc_plugin/engine/sync.h>

#include "checks/access.h"
#include "engine/observer.h"

extern "C" __attribute__((flatten)) void __sanitizer_cov_trace_pc() {
  if (!nvcc_plugin::engine::block_observer) return;
  nvcc_plugin::checks::on_basic_block(reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
}

namespace nvcc_plugin::engine {

void hand_over_unobserved() { hand_over(); }

bool advance_unobserved() noexcept {
  if (block_observer) block_observer->thread_ended();
  if (block_has_fibers || threadIdx.x + 1 == blockDim.x) return false;
  ++threadIdx.x;
  return true;
}

}  // namespace nvcc_plugin::engine
