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

// Of all of a small array, and of pieces spread evenly over a large one.
inline uint64_t digest_of(const char* memory, size_t bytes) {
  constexpr size_t kPieceBytes = 64 << 10, kPieces = 64;
  const bool is_whole = bytes <= kPieces * kPieceBytes;
  uint64_t digest = 0;
  for (size_t piece = 0; piece < kPieces && piece * kPieceBytes < bytes; ++piece) {
    const size_t start =
        is_whole ? piece * kPieceBytes : (bytes - kPieceBytes) * piece / (kPieces - 1);
    const size_t count = bytes - start < kPieceBytes ? bytes - start : kPieceBytes;
    memset(chunk() + count, 0, sizeof digest);
    cudaMemcpy(chunk(), memory + start, count, cudaMemcpyDefault);
    const uint64_t* word = static_cast<const uint64_t*>(static_cast<void*>(chunk()));
    for (const uint64_t* const end = word + (count + 7) / 8; word != end; ++word) {
      digest = (digest ^ digest >> 32 ^ *word) * 0x100000001b3;
    }
  }
  return digest;
}

#if defined(__NVCC_PLUGIN_CPU__) && defined(__linux__)
// A large input is its file, mapped privately, and Linux tells which pages have since been copied
// for a write. Only those can differ from the file.
inline bool has_changed_page(const Watched& input) {
  constexpr uint64_t kPresent = 1ULL << 63, kSwapped = 1ULL << 62, kOfFile = 1ULL << 61;
  constexpr size_t kBatch = 512;
  const size_t page = sysconf(_SC_PAGESIZE);
  const size_t first = reinterpret_cast<uintptr_t>(input.memory) / page;
  const int pages = open("/proc/self/pagemap", O_RDONLY);
  const int file = open(Path(input.name, ".in").text, O_RDONLY);
  uint64_t states[kBatch];
  bool is_changed = false;
  for (size_t index = 0; !is_changed && index * page < input.bytes; ++index) {
    const off_t place = (first + index) * sizeof *states;
    if (index % kBatch == 0 && pread(pages, states, sizeof states, place) <= 0) break;
    const uint64_t state = states[index % kBatch];
    if (!(state & (kPresent | kSwapped)) || state & kOfFile) continue;
    const ssize_t count = pread(file, chunk(), page, kDataOffset + index * page);
    is_changed = count > 0 && memcmp(chunk(), input.memory + index * page, count) != 0;
  }
  close(file);
  close(pages);
  return is_changed;
}
#else
inline bool has_changed_page(const Watched&) { return false; }
#endif

inline bool has_changed(const Watched& input) {
  cudaPointerAttributes attributes;
  const bool is_allocated = cudaPointerGetAttributes(&attributes, input.memory) == cudaSuccess &&
                            attributes.type != cudaMemoryTypeUnregistered;
  if (!is_allocated) return false;
  const bool is_mapped = attributes.type == cudaMemoryTypeHost;
  return digest_of(input.memory, input.bytes) != input.digest ||
         (is_mapped && has_changed_page(input));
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
  first = new Watched{strdup(name), start, bytes, digest_of(start, bytes), getpid(), first};
}

}  // namespace detail
}  // namespace nb
