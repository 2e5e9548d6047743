// Notices that the program changed an input, which does not go back to Python.
#pragma once

#include <stdint.h>

#include "memory.h"

namespace nb {
namespace detail {

struct Watched {
  char* name;
  const char* memory;
  size_t bytes;
  uint64_t digest;
  pid_t maker;
  Watched* next;
};

inline Watched*& watched_inputs() {
  static Watched* first = nullptr;
  return first;
}

inline uint64_t digest_of(const char* memory, size_t bytes) {
  uint64_t digest = 0;
  for (size_t done = 0; done < bytes; done += kChunkBytes) {
    const size_t count = bytes - done < kChunkBytes ? bytes - done : kChunkBytes;
    memset(chunk() + count, 0, -count % sizeof digest);
    cudaMemcpy(chunk(), memory + done, count, cudaMemcpyDefault);
    const uint64_t* word = static_cast<const uint64_t*>(static_cast<void*>(chunk()));
    for (const uint64_t* const end = word + (count + 7) / 8; word != end; ++word) {
      digest = (digest ^ digest >> 32 ^ *word) * 0x100000001b3;
    }
  }
  return digest;
}

// Linux tells which pages of a private mapping have been copied for a write, and only those can
// differ from the file. Where it does not tell, all are compared.
inline bool differs_from_file(const Watched& input) {
  constexpr uint64_t kPresent = 1ULL << 63, kSwapped = 1ULL << 62, kOfFile = 1ULL << 61;
  constexpr size_t kBatch = 512;
  const size_t page = sysconf(_SC_PAGESIZE);
  const size_t first = reinterpret_cast<uintptr_t>(input.memory) / page;
  const int pages = open("/proc/self/pagemap", O_RDONLY);
  const int file = open(Path(input.name, ".in").text, O_RDONLY);
  uint64_t states[kBatch];
  bool has_states = false, differs = false;
  for (size_t index = 0; !differs && index * page < input.bytes; ++index) {
    const off_t place = (first + index) * sizeof *states;
    if (index % kBatch == 0) has_states = pread(pages, states, sizeof states, place) > 0;
    const uint64_t state = has_states ? states[index % kBatch] : kPresent;
    if (!(state & (kPresent | kSwapped)) || state & kOfFile) continue;
    const ssize_t count = pread(file, chunk(), page, kDataOffset + index * page);
    differs = count > 0 && memcmp(chunk(), input.memory + index * page, count) != 0;
  }
  close(file);
  close(pages);
  return differs;
}

// An input is in host memory only if it is its file, mapped.
inline cudaMemoryType type_of(const char* memory) {
  cudaPointerAttributes attributes;
  const bool is_known = cudaPointerGetAttributes(&attributes, memory) == cudaSuccess;
  return is_known ? attributes.type : cudaMemoryTypeUnregistered;
}

inline bool has_changed(const Watched& input) {
  const cudaMemoryType type = type_of(input.memory);
  if (type == cudaMemoryTypeUnregistered) return false;
  if (type == cudaMemoryTypeHost) return differs_from_file(input);
  return digest_of(input.memory, input.bytes) != input.digest;
}

inline void note_changes() {
  Watched*& input = watched_inputs();
  if (!input || input->maker != getpid() || cudaDeviceSynchronize() != cudaSuccess) return;
  for (; input; input = input->next) {
    if (has_changed(*input)) note(Path("changed", ""), "%s\n", input->name);
  }
}

inline void watch_for_changes(const char* name, const void* memory, size_t bytes) {
  if (*variable("NVCC_PLUGIN_NO_CHECKS")) return;
  Watched*& first = watched_inputs();
  if (!first) atexit(note_changes);
  if (nvcc_plugin_at_reset) nvcc_plugin_at_reset(note_changes);
  const char* const start = static_cast<const char*>(memory);
  const uint64_t digest = type_of(start) == cudaMemoryTypeHost ? 0 : digest_of(start, bytes);
  first = new Watched{strdup(name), start, bytes, digest, getpid(), first};
}

}  // namespace detail
}  // namespace nb
