// The simulated device's limits, and the kernels that the program holds.
#include <nvcc_plugin/engine/variables.h>
#include <stdlib.h>
#include <string.h>

#include "allocations.h"
#include "containers/map.h"
#include "faults.h"
#include "observer.h"
#include "queue.h"
#include "registers.h"

namespace nvcc_plugin::engine {
namespace {

// From the table of compute capabilities in the CUDA programming guide.
struct Generation {
  int number;
  int threads_per_multiprocessor;
  int blocks_per_multiprocessor;
  size_t shared_kb_per_block;
  size_t shared_kb_per_multiprocessor;
};

constexpr Generation kGenerations[] = {
    {0, 2048, 32, 48, 64},    {70, 2048, 32, 96, 96},   {75, 1024, 16, 64, 64},
    {80, 2048, 32, 163, 164}, {86, 1536, 16, 99, 100},  {87, 1536, 16, 163, 164},
    {89, 1536, 24, 99, 100},  {90, 2048, 32, 227, 228}, {120, 1536, 24, 99, 100},
};

Device simulated_device;

struct KernelTable {
  Mutex mutex;
  Map<const void*, Kernel*> by_function;
};

// The name of a struct inside a function is Z<the function's mangled name>E<its own>.
const char* enclosing_function(const char* tag_name) {
  const size_t length = strrchr(tag_name, 'E') - tag_name;
  char* name = static_cast<char*>(calloc(length + 2, 1));
  name[0] = '_';
  memcpy(name + 1, tag_name, length);
  return name;
}

}  // namespace

const Device& device() { return simulated_device; }

bool set_architecture(int number) {
  Device& chosen = simulated_device;
  chosen.major = number / 10;
  chosen.minor = number % 10;
  for (const Generation& generation : kGenerations) {
    if (generation.number > number) break;
    chosen.max_threads_per_multiprocessor = generation.threads_per_multiprocessor;
    chosen.max_blocks_per_multiprocessor = generation.blocks_per_multiprocessor;
    chosen.shared_per_block_optin = generation.shared_kb_per_block << 10;
    chosen.shared_per_multiprocessor = generation.shared_kb_per_multiprocessor << 10;
  }
  return true;
}

void register_kernel(Kernel& kernel, const char* tag_name) {
  KernelTable& table = singleton<KernelTable>();
  Lock lock(table.mutex);
  if (!kernel.name) kernel.name = enclosing_function(tag_name);
  kernel.registers = registers_of(kernel.name);
  if (kernel.function) table.by_function[kernel.function] = &kernel;
}

Kernel* find_kernel(const void* function) {
  KernelTable& table = singleton<KernelTable>();
  Lock lock(table.mutex);
  const auto found = table.by_function.find(function);
  return found == table.by_function.end() ? nullptr : found->second;
}

size_t dynamic_shared_limit(const Kernel& kernel) {
  if (kernel.max_dynamic_shared_bytes >= 0) return kernel.max_dynamic_shared_bytes;
  const size_t limit = device().shared_per_block;
  return kernel.static_shared_bytes < limit ? limit - kernel.static_shared_bytes : 0;
}

// A warp gets its registers in units of 256, from one of the multiprocessor's four quarters.
int threads_that_registers_allow(const Kernel& kernel) {
  if (!kernel.registers) return device().max_threads_per_multiprocessor;
  const int per_warp = round_up(kernel.registers * warpSize, 256);
  return device().registers_per_multiprocessor / 4 / per_warp * 4 * warpSize;
}

int resident_blocks(const Kernel& kernel, int threads_per_block, size_t dynamic_shared_bytes) {
  if (threads_per_block <= 0 || threads_per_block > device().max_threads_per_block) return 0;
  int threads = threads_that_registers_allow(kernel);
  if (threads > device().max_threads_per_multiprocessor) {
    threads = device().max_threads_per_multiprocessor;
  }
  size_t blocks = threads / round_up(threads_per_block, warpSize);
  const size_t shared = kernel.static_shared_bytes + dynamic_shared_bytes;
  if (shared * blocks > device().shared_per_multiprocessor) {
    blocks = device().shared_per_multiprocessor / shared;
  }
  const size_t most = device().max_blocks_per_multiprocessor;
  return blocks < most ? blocks : most;
}

void reset_device() {
  wait_for_device();
  collect_results();
  if (observer) observer->device_ending();
  release_everything();
  clear_fault();
  KernelTable& table = singleton<KernelTable>();
  Lock lock(table.mutex);
  for (const auto& entry : table.by_function) {
    entry.second->max_dynamic_shared_bytes = entry.second->preferred_carveout = -1;
  }
}

}  // namespace nvcc_plugin::engine
