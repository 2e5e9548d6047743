// What the files here share: a tensor's insides, and the setting of the call in progress.
#pragma once

#include <nvcc_plugin_torch.h>

#include "copying.h"

namespace at {

// On a GPU, Python keeps the memory in tensors of PyTorch's. See ../allocator.py.
enum class Service : int64_t { allocate, release, hand_over };
using Allocator = char* (*)(Service service, int64_t bytes_or_address);

struct Setting {
  Allocator allocator;  // Null where memory comes from cudaMalloc, and between calls.
  cudaStream_t stream;
  int64_t gpu, default_dtype;
};
extern Setting setting;

struct Storage {
  enum Owner { caller, heap, runtime, pytorch };

  Storage(size_t bytes, bool is_on_device);
  Storage(char* start, size_t bytes) : start(start), bytes(bytes) {}
  Storage(const Storage&) = delete;
  ~Storage();

  char* start = nullptr;
  size_t bytes;
  bool is_on_device = true, is_modified = false;
  bool is_gone = false;  // It was lent for a call that is over.
  Owner owner = caller;
  int64_t argument = -1;      // Its place among the request's storages.
  int64_t skipped_bytes = 0;  // Those of an argument's storage that come before `start`.
};

using Sizes = std::vector<int64_t>;

struct TensorImpl {
  std::shared_ptr<Storage> storage;
  ScalarType dtype;
  int64_t offset;
  Sizes sizes, strides;
  bool requires_grad = false;
  int64_t argument = -1;  // Its place among the request's tensors.
  int references = 1;
  bool has_history = false;  // PyTorch would have recorded how it came from another tensor.
  // PyTorch would have recorded a write to it. A view shares this with its base.
  std::shared_ptr<bool> has_recorded_write = std::make_shared<bool>();

  bool is_derived() const { return has_history || *has_recorded_write; }
};

Sizes contiguous_strides(IntArrayRef sizes);

// Whether its elements fill their memory, with no gap and no overlap.
bool is_dense(const Tensor& tensor);

void transfer(void* to, const void* from, size_t bytes);

}  // namespace at
