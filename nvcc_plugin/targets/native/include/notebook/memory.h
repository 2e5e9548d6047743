// Where arrays live: in managed memory or, for large ones on the CPU target, in the mapped file.
#pragma once

#include <cuda_runtime.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "files.h"

// Both targets link these in: an atexit for cudaDeviceReset, and the launcher's rank or -1.
// Weak, since a program may be linked without the launch guard.
extern "C" __attribute__((weak)) void nvcc_plugin_at_reset(void (*handler)());
extern "C" __attribute__((weak)) long long nvcc_plugin_rank();

namespace nb {
namespace detail {

constexpr size_t kChunkBytes = 1 << 20;

struct Output {
  char* name;
  char* draft;  // Renamed when whole, so that the notebook never reads half an array.
  FILE* file;
  const char* unwritten;  // Null if the data is mapped.
  size_t bytes;
  pid_t maker;
  Output* next;
};

inline Output*& pending_outputs() {
  static Output* first = nullptr;
  return first;
}

inline void* allocate(const char* name, size_t bytes) {
  void* memory = nullptr;
  const cudaError_t error = cudaMallocManaged(&memory, bytes ? bytes : 1);
  if (error != cudaSuccess) {
    const bool has_no_gpu = error == cudaErrorInsufficientDriver || error == cudaErrorNoDevice;
    fail("There is no memory for the %zu bytes of `%s` (%s): %s.", bytes, name,
         cudaGetErrorName(error),
         has_no_gpu ? "there is no GPU that can be used; try --target cpu"
                    : cudaGetErrorString(error));
  }
  return memory;
}

#if defined(__NVCC_PLUGIN_CPU__) && defined(MADV_POPULATE_WRITE)
// A kernel's neighbouring blocks would all wait for the same new page, so each thread here makes
// the pages of a part of its own beforehand.
inline void make_pages(char* memory, size_t bytes) {
  constexpr size_t kParts = 4, kHugePageBytes = 2 << 20;
  struct Part {
    char* start;
    size_t bytes;
    pthread_t thread;
  } parts[kParts];
  const size_t part_bytes = bytes / kParts / kHugePageBytes * kHugePageBytes;
  const auto populate = [](void* given) -> void* {
    const Part& part = *static_cast<Part*>(given);
    return madvise(part.start, part.bytes, MADV_POPULATE_WRITE), nullptr;
  };
  size_t started = 0;
  for (; part_bytes && started < kParts; ++started) {
    parts[started] = {memory + started * part_bytes, part_bytes, {}};
    if (pthread_create(&parts[started].thread, nullptr, populate, &parts[started]) != 0) break;
  }
  while (started > 0) pthread_join(parts[--started].thread, nullptr);
}
#else
inline void make_pages(char*, size_t) {}
#endif

// Null where mapping would not help: a GPU would reach the file across its bus.
inline char* map(FILE* file, size_t bytes, int sharing) {
#if defined(__NVCC_PLUGIN_CPU__) && defined(__linux__)
  if (bytes < kChunkBytes) return nullptr;
  // Reserving the space first turns a full disk into an error, and not a signal.
  if (sharing == MAP_SHARED && posix_fallocate(fileno(file), kDataOffset, bytes) != 0) {
    return nullptr;
  }
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, sharing, fileno(file), kDataOffset);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, bytes, MADV_HUGEPAGE);
  if (sharing == MAP_SHARED) make_pages(static_cast<char*>(memory), bytes);
  if (cudaHostRegister(memory, bytes, cudaHostRegisterMapped) == cudaSuccess) {
    return static_cast<char*>(memory);
  }
  munmap(memory, bytes);
#endif
  return (void)file, (void)bytes, (void)sharing, nullptr;
}

// System calls may not follow a pointer to managed memory, so data passes through this.
inline char* chunk() {
  static char* const buffer = static_cast<char*>(malloc(kChunkBytes));
  return buffer;
}

// Into `destination`, or if that is null into memory of its own.
inline void* load_input(const InputFile& input, size_t bytes, void* destination) {
  if (char* mapped = destination ? nullptr : map(input.file, bytes, MAP_PRIVATE)) return mapped;
  char* memory = static_cast<char*>(destination ? destination : allocate(input.name, bytes));
  for (size_t done = 0; done < bytes; done += kChunkBytes) {
    const size_t count = bytes - done < kChunkBytes ? bytes - done : kChunkBytes;
    input.read(chunk(), count);
    cudaMemcpy(memory + done, chunk(), count, cudaMemcpyDefault);
  }
  cudaDeviceSynchronize();
  return memory;
}

inline void deliver(const Output& output) {
  for (size_t done = 0; output.unwritten && done < output.bytes; done += kChunkBytes) {
    const size_t count = output.bytes - done < kChunkBytes ? output.bytes - done : kChunkBytes;
    if (cudaMemcpy(chunk(), output.unwritten + done, count, cudaMemcpyDefault) != cudaSuccess) {
      fail("The output `%s` is lost: the program freed it, or a CUDA call failed.", output.name);
    }
    fwrite(chunk(), 1, count, output.file);
  }
  if (ferror(output.file) || fclose(output.file) != 0 ||
      rename(output.draft, Path(output.name, ".out").text) != 0) {
    fail("The output `%s` cannot be written: %s.", output.name, strerror(errno));
  }
}

inline void deliver_outputs() {
  Output*& output = pending_outputs();
  // After a fault there is nothing to deliver, and the fault is reported by itself.
  if (!output || output->maker != getpid() || cudaDeviceSynchronize() != cudaSuccess) return;
  for (; output; output = output->next) deliver(*output);
}

inline FILE* open_draft(const char* name, char*& draft) {
  for (const Output* other = pending_outputs(); other; other = other->next) {
    if (strcmp(other->name, name) == 0) fail("The program makes the output `%s` twice.", name);
  }
  draft = strdup(Path("draft", "XXXXXX").text);
  FILE* file = fdopen(mkstemp(draft), "w+b");
  if (!file) fail("The output `%s` cannot be written in %s.", name, draft);
  return file;
}

inline void require_disk_space(const char* name, const Shape& shape, size_t item) {
  double bytes = static_cast<double>(item);  // A size_t could overflow.
  for (int axis = 0; axis < shape.ndim; ++axis) bytes *= static_cast<double>(shape.extents[axis]);
  struct statvfs disk;
  if (statvfs(variable("NVCC_PLUGIN_ARRAYS"), &disk) != 0 || disk.f_blocks == 0) return;
  const double free_bytes = static_cast<double>(disk.f_bavail) * static_cast<double>(disk.f_frsize);
  if (bytes > free_bytes) {
    fail(
        "The output `%s` would take %.4g GB, and the disk has %.4g GB free. Check its "
        "shape.",
        name, bytes / 1e9, free_bytes / 1e9);
  }
}

inline void* make_output(const char* name, const char* dtype, const Shape& shape, size_t item) {
  const size_t bytes = shape.size() * item;
  FILE* file = nullptr;
  char* draft = nullptr;
  if (is_listed(name, variable("NVCC_PLUGIN_OUTPUTS"))) {
    require_disk_space(name, shape, item);
    file = open_draft(name, draft);
    write_header(file, dtype, shape);
    note(Path(name, ".ranks"), "%lld\n", nvcc_plugin_rank ? nvcc_plugin_rank() : getpid());
  } else if (in_notebook()) {
    note(Path("unasked", ""), "%s\n", name);
  }
  char* const mapped = file ? map(file, bytes, MAP_SHARED) : nullptr;
  char* const managed = mapped ? nullptr : static_cast<char*>(allocate(name, bytes));
  if (managed) {
    cudaMemset(managed, 0, bytes);
    cudaDeviceSynchronize();
  }
  if (file) {
    // Registered after the runtime has started, so it runs before the runtime shuts down.
    if (!pending_outputs()) atexit(deliver_outputs);
    if (nvcc_plugin_at_reset) nvcc_plugin_at_reset(deliver_outputs);
    Output*& first = pending_outputs();
    first = new Output{strdup(name), draft, file, managed, bytes, getpid(), first};
  }
  return mapped ? mapped : managed;
}

}  // namespace detail
}  // namespace nb
