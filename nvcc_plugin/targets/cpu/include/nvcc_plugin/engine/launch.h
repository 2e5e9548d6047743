// Kernels, and the ways to launch one.
#pragma once

#include <stddef.h>
#include <vector_types.h>

#include "device.h"

namespace nvcc_plugin::engine {

class Command;

// A second, faster form of a kernel, which runs `width` threads at a time. See gang.h.
struct GangVersion {
  void (*run)() = nullptr;  // The running gang, or with no barriers all of them.
  unsigned width = 0;
  bool has_barriers = false;
};

struct Kernel {
  const char* name = nullptr;
  const void* function = nullptr;
  void (*call)(const void* function, void** arguments) = nullptr;
  GangVersion gangs;
  size_t static_shared_bytes = 0;
  int max_threads_per_block = 0;      // From __launch_bounds__, or 0.
  int max_dynamic_shared_bytes = -1;  // From cudaFuncSetAttribute, or -1.
  int preferred_carveout = -1;
  int registers = 0;     // For each thread, as nvcc counts them, or 0.
  bool may_poll = true;  // Until a launch has ended without reading a flag or a lock.
};

// The kernel whose __global__ function is at this address, or null.
Kernel* find_kernel(const void* function);

size_t dynamic_shared_limit(const Kernel& kernel);

// The most threads of this kernel whose registers fit on one multiprocessor.
int threads_that_registers_allow(const Kernel& kernel);

// How many such blocks a multiprocessor holds at once.
int resident_blocks(const Kernel& kernel, int threads_per_block, size_t dynamic_shared_bytes);

struct LaunchConfiguration {
  dim3 grid;
  dim3 block;
  size_t dynamic_shared_bytes = 0;
  void* stream = nullptr;
  bool cooperative = false;
};

// Calling a __global__ function while one of these lives launches it. The rewriter turns
// `kernel<<<grid, block>>>(x)` into `(Launch(grid, block), kernel(x))`.
class Launch {
 public:
  Launch(dim3 grid, dim3 block, size_t dynamic_shared_bytes = 0, void* stream = nullptr);
  explicit Launch(const LaunchConfiguration& configuration, Command** kept = nullptr);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  // A failure is already reported, and is the last error.
  Status status() const { return status_; }

 private:
  friend class PendingLaunches;

  LaunchConfiguration configuration_;
  Command** kept_ = nullptr;
  Status status_ = Status::success;
  Launch* outer_ = nullptr;
  unsigned owner_ = 0;
  unsigned site_ = 0;
  bool taken_ = false;
};

// cudaLaunchKernel and its kin. For a graph's node, `kept` gets the command instead of a stream.
Status launch(const void* function, const LaunchConfiguration& configuration, void** arguments,
              Command** kept = nullptr);

}  // namespace nvcc_plugin::engine
