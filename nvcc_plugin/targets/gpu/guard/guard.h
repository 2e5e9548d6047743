// The launch guard. The linker's --wrap sends the program's calls to the CUDA runtime through it.
// Each wrapper returns what the runtime returned and leaves its last error alone, so a correct
// program cannot tell that the guard is there.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>

#include "events.h"

namespace nvcc_plugin {
namespace guard {

events::Error describe(cudaError_t error);

// Whether `error` means that a kernel went wrong while it ran.
bool is_fault(cudaError_t error);

// Records what a runtime call returned, and passes it on.
cudaError_t observe(const char* call, cudaError_t result);

// Has the current device checked for faults before a reset and at exit.
void expect_work();

// `stream` is never null here: the default one is cudaStreamLegacy or cudaStreamPerThread.
events::Stream identify(cudaStream_t stream);

// Notes that the first `launches` have finished, as far as `stream` had to wait for them.
void waited_for(cudaStream_t stream, long long launches);

// A failed launch of Thrust's or CUB's own is one that they may fetch.
void note_failed_launch(const char* kernel);

// Brackets one launch or transfer with events when it is to be timed, and does nothing otherwise.
class Timer {
 public:
  using Report = std::function<void(events::Interval)>;

  Timer(cudaStream_t stream, bool is_wanted);
  bool is_running() const { return stop_; }

  // `report` is called once the work has ended, unless it never `started`.
  void finish(bool started, Report report);

 private:
  cudaStream_t stream_;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

// Reports the times of the work that has finished.
void collect_times();

// Call these before a reset, which destroys every event and unloads every kernel.
void forget_origin();
void forget_loaded_kernels();

// Clears a last error that the guard's own calls caused, unless the program's was there before.
class OwnCalls {
 public:
  OwnCalls();
  ~OwnCalls();

 private:
  bool had_error_;
};

}  // namespace guard
}  // namespace nvcc_plugin

// The runtime's own functions, for the guard's use.
extern "C" {
decltype(cudaGetLastError) __real_cudaGetLastError;
decltype(cudaPeekAtLastError) __real_cudaPeekAtLastError;
decltype(cudaDeviceSynchronize) __real_cudaDeviceSynchronize;
decltype(cudaGetDevice) __real_cudaGetDevice;
decltype(cudaSetDevice) __real_cudaSetDevice;
decltype(cudaEventCreate) __real_cudaEventCreate;
cudaError_t __real_cudaEventRecord(cudaEvent_t, cudaStream_t);
decltype(cudaEventDestroy) __real_cudaEventDestroy;
}
