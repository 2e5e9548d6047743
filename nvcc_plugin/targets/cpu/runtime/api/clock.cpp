// The simulated device's clock, which keeps real time.
#include "call.h"
#include "engine/system.h"
#include "nvcc_plugin/api/threads.h"

namespace nvcc_plugin::api {

long long device_cycles() {
  return static_cast<long long>(__int128_t{engine::now()} * kClockKilohertz / 1000000);
}

}  // namespace nvcc_plugin::api
