// What a kernel's gang version is written with. rewrite/gangs/ says what that is.
#pragma once

#include <new>

#include "kernel.h"

namespace nvcc_plugin::engine {

// With at most this many blocks along an axis, `blockIdx * blockDim + threadIdx` fits in an int.
// Only when it knows that does the compiler take neighbouring lanes' elements for neighbours.
constexpr unsigned kLongestGangGrid = 1 << 21;

// Neighbouring threads of one row of a block.
struct Gang {
  uint3 first_thread;
  uint3 block;
  uint3 block_size;
  uint3 grid_size;
};

// The gangs of a block with barriers take turns in a ring.
struct GangFiber {
  Context context;
  GangFiber* next;
  GangFiber* previous;
  uint3 first_thread;
};

extern NVCC_PLUGIN_PER_WORKER GangFiber* running_gang;

// Returns once every other gang of the block has reached a barrier too, or has ended.
NVCC_PLUGIN_ALWAYS_INLINE void gang_barrier() {
  GangFiber* const own = running_gang;
  running_gang = own->next;
  switch_context({&own->context, &running_gang->context});
}

// Takes the running gang out of the ring.
[[noreturn]] void end_gang();

// One value for each lane. None is constructed: the lanes copy theirs in.
template <class T, unsigned Width>
struct Lanes {
  static_assert(std::is_trivially_copyable_v<T>);
  Lanes() {}

  template <class Other>
  Lanes(const Lanes<Other, Width>& other) {
    for (unsigned lane = 0; lane < Width; ++lane) at[lane].value = other.at[lane].value;
  }

  NVCC_PLUGIN_ALWAYS_INLINE auto of(unsigned lane) const { return at[lane].value; }

  // Programs read their local arrays as float4, which works since compilers align them so.
  struct alignas(sizeof(T) < 16 || alignof(T) > 16 ? alignof(T) : 16) Slot {
    T value;
  };

  union alignas(alignof(T) > 32 ? alignof(T) : 32) {
    Slot at[Width];
  };
};

template <class T>
using Unqualified = typename WithoutRestrict<std::remove_const_t<T>>::Type;

// A bit for each lane whose flag is -1 and not 0.
template <unsigned Width>
NVCC_PLUGIN_ALWAYS_INLINE unsigned mask_of(const int (&flags)[Width]) {
  unsigned mask = 0;
#ifdef __AVX__
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < Width; lane += 8) {
    float eight __attribute__((vector_size(32)));
    __builtin_memcpy(&eight, flags + lane, sizeof eight);
    mask |= unsigned(__builtin_ia32_movmskps256(eight)) << lane;
  }
#else
  for (unsigned lane = 0; lane < Width; ++lane) mask |= flags[lane] & 1U << lane;
#endif
  return mask;
}

// Each lane gets the value of its source, or zero if that is not among the lanes of `mask`.
void shuffle_lanes(void* values, size_t size, const unsigned* sources, unsigned mask) noexcept;

template <class T>
NVCC_PLUGIN_ALWAYS_INLINE void shuffle(Lanes<T, 32>& values, const unsigned* sources,
                                       unsigned mask) {
  shuffle_lanes(&values, sizeof(T), sources, mask);
}

template <class Tag, class Signature = decltype(Tag::run_gang)>
struct Gangs;

template <class Tag, class... Arguments>
struct Gangs<Tag, void(const Gang&, const Arguments&...)> {
  static constexpr unsigned kWidth = Tag::kGangWidth;
  static constexpr bool kHasBarriers = Tag::kHasBarriers;
  static_assert((std::is_trivially_copyable_v<Arguments> && ...));

  // The masks and limits change no value. They tell the compiler the ranges.
  static NVCC_PLUGIN_ALWAYS_INLINE unsigned index(unsigned at) { return at % kLongestGangGrid; }
  static NVCC_PLUGIN_ALWAYS_INLINE unsigned extent(unsigned n) { return n < 1024 ? n : 1024; }

  static NVCC_PLUGIN_ALWAYS_INLINE void run_with(Copy<Arguments>... given) {
    const uint3 size = {extent(blockDim.x), extent(blockDim.y), extent(blockDim.z)};
    const uint3 block = {index(blockIdx.x), blockIdx.y & 0xffff, blockIdx.z & 0xffff};
    const uint3 grid = gridDim;
    uint3 next = kHasBarriers ? running_gang->first_thread : uint3{};
    do {
      Tag::run_gang({{next.x & (1024 - kWidth), next.y & 1023, next.z & 63}, block, size, grid},
                    given...);
      if ((next.x += kWidth) < size.x) continue;
      next.x = 0;
      if (++next.y == size.y) next.y = 0, ++next.z;
    } while (!kHasBarriers && next.z < size.z);
  }

  template <size_t... Index>
  static NVCC_PLUGIN_ALWAYS_INLINE void unpack(std::index_sequence<Index...>) {
    run_with(*static_cast<Copy<Arguments>*>(running_arguments[Index + 1])...);
  }

  __attribute__((no_sanitize_thread)) static void run() {
    unpack(std::index_sequence_for<Arguments...>());
    if (kHasBarriers) end_gang();
  }

  static constexpr GangVersion kVersion = {run, kWidth, kHasBarriers};
};

}  // namespace nvcc_plugin::engine
