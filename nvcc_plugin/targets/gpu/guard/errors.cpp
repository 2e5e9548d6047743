// Follows errors and faults, and makes the last check before a device's context goes away.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <atomic>
#include <initializer_list>
#include <utility>

#include "guard.h"

namespace nvcc_plugin {
namespace guard {
namespace {

constexpr int kMaxDevices = 64;

std::atomic<unsigned long long> busy_devices{0};
std::atomic<pid_t> checking_process{0};
std::atomic<bool> has_launched{false};
std::atomic<int> last_seen_error{cudaSuccess};
thread_local bool library_is_fetching;
thread_local bool library_has_failed;

bool holds_any(const char* text, std::initializer_list<const char*> parts) {
  for (const char* part : parts) {
    if (strstr(text, part)) return true;
  }
  return false;
}

unsigned long long current_device_bit() {
  int device = 0;
  return __real_cudaGetDevice(&device) == cudaSuccess ? 1ULL << device % kMaxDevices : 0;
}

// Waiting also delivers the output of device printf.
void wait_for_device() {
  const cudaError_t result = __real_cudaDeviceSynchronize();
  if (is_fault(result)) events::faulted(describe(result), {});
}

// Finds the failure of a call that has no wrapper.
void check_last_error() {
  const cudaError_t error = __real_cudaPeekAtLastError();
  if (error != last_seen_error && error != cudaErrorCudartUnloading) observe(nullptr, error);
}

void check_at_exit() {
  if (getpid() != checking_process) return;  // A forked child has no context of its own.
  check_last_error();
  const unsigned long long devices = busy_devices.exchange(0);
  for (int device = 0; device < kMaxDevices; ++device) {
    if ((devices >> device & 1) && __real_cudaSetDevice(device) == cudaSuccess) {
      wait_for_device();
    }
  }
  collect_times();
}

// Called once the runtime is up: exit handlers run in reverse, so ours runs before it shuts down.
void arrange_check_at_exit() {
  if (checking_process != 0) return;
  if (checking_process.exchange(getpid()) == 0) atexit(check_at_exit);
}

cudaError_t fetch(cudaError_t error) {
  if (is_fault(error)) events::faulted(describe(error), {});
  if (!std::exchange(library_is_fetching, false) || library_has_failed) events::fetched(error);
  last_seen_error = error;
  return error;
}

void before_reset() {
  if (checking_process == 0) return;
  nvcc_plugin_before_reset();
  check_last_error();
  OwnCalls own_calls;
  if (busy_devices == 0) return;
  const unsigned long long device = current_device_bit();
  if (busy_devices.fetch_and(~device) & device) wait_for_device();
  if (busy_devices == 0) events::synchronized();
  collect_times();
  forget_origin();
  forget_loaded_kernels();
}

}  // namespace

events::Error describe(cudaError_t error) {
  last_seen_error = error;
  return {error, cudaGetErrorName(error), cudaGetErrorString(error)};
}

bool is_fault(cudaError_t error) {
  switch (error) {
    case cudaErrorECCUncorrectable:
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
      return true;
    default:
      return false;
  }
}

cudaError_t observe(const char* call, cudaError_t result) {
  if (result == cudaSuccess) {
    arrange_check_at_exit();
  } else if (is_fault(result)) {
    events::faulted(describe(result), {});
  } else if (result != cudaErrorNotReady && result != cudaErrorCudartUnloading) {
    events::call_failed(call, describe(result));
  }
  return result;
}

void note_failed_launch(const char* kernel) {
  library_has_failed = !strncmp(kernel, "_ZN3cub", 7) || !strncmp(kernel, "_ZN6thrust", 10);
}

void expect_work() {
  busy_devices |= current_device_bit();
  arrange_check_at_exit();
  // Again, since making a context may have added exit handlers of the driver's.
  if (!has_launched.exchange(true)) atexit(check_at_exit);
}

OwnCalls::OwnCalls() : had_error_(__real_cudaPeekAtLastError() != cudaSuccess) {}

OwnCalls::~OwnCalls() {
  if (!had_error_) __real_cudaGetLastError();
}

extern "C" {

// See compat/library_fetches.h.
void nvcc_plugin_next_fetch_is_in(const char* file) {
  library_is_fetching =
      holds_any(file, {"include/cccl/", "include/thrust/", "include/cub/", "include/cuda/std/",
                       "include/cuda/__", "thrust/thrust/", "cub/cub/"});
}

cudaError_t __wrap_cudaGetLastError() { return fetch(__real_cudaGetLastError()); }

cudaError_t __wrap_cudaPeekAtLastError() { return fetch(__real_cudaPeekAtLastError()); }

cudaError_t __wrap_cudaDeviceSynchronize() {
  const long long launches = events::launches_so_far();
  const cudaError_t result = observe("cudaDeviceSynchronize", __real_cudaDeviceSynchronize());
  if (result == cudaSuccess && busy_devices == current_device_bit()) {
    events::synchronized(events::kEveryStream, launches);
  }
  return result;
}

cudaError_t __real_cudaDeviceReset();
cudaError_t __wrap_cudaDeviceReset() {
  before_reset();
  const cudaError_t result = __real_cudaDeviceReset();
  return result == cudaSuccess ? result : observe("cudaDeviceReset", result);
}

#if CUDART_VERSION < 13000
cudaError_t __wrap_cudaThreadExit() { return __wrap_cudaDeviceReset(); }
cudaError_t __wrap_cudaThreadSynchronize() { return __wrap_cudaDeviceSynchronize(); }
#endif

}  // extern "C"
}  // namespace guard
}  // namespace nvcc_plugin
