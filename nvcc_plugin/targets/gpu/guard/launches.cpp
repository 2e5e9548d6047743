// Watches every way to launch a kernel, and knows the kernels' names.
#include <mutex>
#include <set>
#include <unordered_map>

#include "guard.h"

namespace nvcc_plugin {
namespace guard {
namespace {

struct Kernel {
  const char* name = "(unnamed)";
  // Why the runtime could not load it, which says more than the launch's own error.
  cudaError_t load_error = cudaSuccess;
  const void* stub = nullptr;
};

// Kernels by host stub, and by the handle that CUDA 13 launches them through.
class Registry {
 public:
  void add(const void* key, const Kernel& kernel) {
    std::lock_guard<std::mutex> lock(mutex_);
    kernels_[key] = kernel;
  }

  Kernel find(const void* key) {
    std::lock_guard<std::mutex> lock(mutex_);
    const auto found = kernels_.find(key);
    return found == kernels_.end() ? Kernel() : found->second;
  }

  // In the current device's context.
  bool is_first_use(const void* stub) {
    const events::Stream device = identify(cudaStreamLegacy);
    std::lock_guard<std::mutex> lock(mutex_);
    return used_.emplace(stub, device).second;
  }

  void forget_uses() {
    std::lock_guard<std::mutex> lock(mutex_);
    used_.clear();
  }

 private:
  std::mutex mutex_;
  std::set<std::pair<const void*, events::Stream>> used_;
  std::unordered_map<const void*, Kernel> kernels_;
};

// Never destroyed, as a global's destructor may launch a kernel.
Registry& registry() {
  static Registry* const instance = new Registry;
  return *instance;
}

// CUDA loads a kernel when a context first uses it, which would count towards a timed launch.
void load(const void* stub) {
  OwnCalls own_calls;
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, stub);
}

template <class Start>
cudaError_t watch(const void* key, dim3 grid, dim3 block, size_t shared, cudaStream_t stream,
                  Start start) {
  const Kernel kernel = registry().find(key);
  events::Launch launch = {
      kernel.name, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared};
  if (events::timing() && kernel.stub && registry().is_first_use(kernel.stub)) load(kernel.stub);
  Timer timer(stream, events::timing());
  const cudaError_t result = start();
  if (timer.is_running()) {
    timer.finish(result == cudaSuccess, [=](events::Interval ran) { events::timed(launch, ran); });
  }
  if (result == cudaSuccess) {
    launch.stream = identify(stream);
    events::launched(launch);
    expect_work();
  } else if (is_fault(result)) {
    events::faulted(describe(result), {});  // An earlier kernel's.
  } else {
    note_failed_launch(kernel.name);
    const bool hides_cause = kernel.load_error != cudaSuccess && kernel.load_error != result;
    events::launch_failed(launch, describe(result),
                          hides_cause ? cudaGetErrorString(kernel.load_error) : nullptr);
  }
  return result;
}

// A handle that could not be had is stood in for by the stub, which the runtime must not see.
const void* for_runtime(const void* handle) {
  return registry().find(handle).load_error == cudaSuccess ? handle : nullptr;
}

}  // namespace

void forget_loaded_kernels() { registry().forget_uses(); }

#define WATCH_LAUNCH(name, runtime_kernel, default_stream)                                         \
  cudaError_t __real_##name(const void*, dim3, dim3, void**, size_t, cudaStream_t);                \
  cudaError_t __wrap_##name(const void* kernel, dim3 grid, dim3 block, void** args, size_t shared, \
                            cudaStream_t stream) {                                                 \
    return watch(kernel, grid, block, shared, stream ? stream : default_stream, [&] {              \
      return __real_##name(runtime_kernel, grid, block, args, shared, stream);                     \
    });                                                                                            \
  }

#define WATCH_EXTENDED_LAUNCH(name, default_stream)                                              \
  decltype(cudaLaunchKernelExC) __real_##name;                                                   \
  cudaError_t __wrap_##name(const cudaLaunchConfig_t* config, const void* kernel, void** args) { \
    const cudaLaunchConfig_t seen = config ? *config : cudaLaunchConfig_t();                     \
    return watch(kernel, seen.gridDim, seen.blockDim, seen.dynamicSmemBytes,                     \
                 seen.stream ? seen.stream : default_stream,                                     \
                 [&] { return __real_##name(config, kernel, args); });                           \
  }

extern "C" {

WATCH_LAUNCH(cudaLaunchKernel, kernel, cudaStreamLegacy)
WATCH_LAUNCH(cudaLaunchKernel_ptsz, kernel, cudaStreamPerThread)
WATCH_LAUNCH(cudaLaunchCooperativeKernel, kernel, cudaStreamLegacy)
WATCH_LAUNCH(cudaLaunchCooperativeKernel_ptsz, kernel, cudaStreamPerThread)
WATCH_EXTENDED_LAUNCH(cudaLaunchKernelExC, cudaStreamLegacy)
WATCH_EXTENDED_LAUNCH(cudaLaunchKernelExC_ptsz, cudaStreamPerThread)

#if CUDART_VERSION >= 13000
WATCH_LAUNCH(__cudaLaunchKernel, for_runtime(kernel), cudaStreamLegacy)
WATCH_LAUNCH(__cudaLaunchKernel_ptsz, for_runtime(kernel), cudaStreamPerThread)

cudaError_t __real___cudaGetKernel(const void** handle, const void* stub);
cudaError_t __wrap___cudaGetKernel(const void** handle, const void* stub) {
  Kernel kernel = registry().find(stub);
  kernel.load_error = __real___cudaGetKernel(handle, stub);
  if (kernel.load_error != cudaSuccess) *handle = stub;
  registry().add(*handle, kernel);
  return kernel.load_error;
}
#endif

void __real___cudaRegisterFunction(void**, const char*, char*, const char*, int, uint3*, uint3*,
                                   dim3*, dim3*, int*);
void __wrap___cudaRegisterFunction(void** module, const char* stub, char* entry, const char* name,
                                   int thread_limit, uint3* thread, uint3* block, dim3* block_size,
                                   dim3* grid_size, int* warp_size) {
  registry().add(stub, {name, cudaSuccess, stub});
  __real___cudaRegisterFunction(module, stub, entry, name, thread_limit, thread, block, block_size,
                                grid_size, warp_size);
}

}  // extern "C"
}  // namespace guard
}  // namespace nvcc_plugin
