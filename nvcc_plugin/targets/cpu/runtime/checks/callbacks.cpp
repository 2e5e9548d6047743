// The functions that code compiled with -fsanitize=thread calls, in place of ThreadSanitizer's.
#include <nvcc_plugin/engine/atomic.h>
#include <nvcc_plugin/engine/library.h>

#include "checks/access.h"
#include "checks/observed/image.h"
#include "engine/block.h"
#include "engine/grid.h"
#include "engine/observer.h"

namespace nvcc_plugin::checks {
namespace {

// Code that shares volatile memory counts on a warp's lanes making each access together.
void meet_at_volatile(const void* address, bool is_write, uintptr_t code) {
  engine::Block& block = *engine::current_block;
  if (block.owns_stack(address)) return;
  if (!block.shared.span().contains(address)) {
    if (!is_write) block.grid().note_polling();
    // Unobserved, it may be to a flag that the host polls.
    if (is_write && !engine::block_observer) block.grid().command.signals_host = true;
  }
  // Within a statement, every lane reads before any writes.
  block.converge(code | uintptr_t{is_write} << (8 * sizeof code - 1));
}

inline __attribute__((always_inline)) void report(const void* address, size_t size, bool is_write,
                                                  bool is_volatile, bool is_aggregate,
                                                  void* caller) {
  const auto code = reinterpret_cast<uintptr_t>(caller);
  if (is_volatile && engine::on_device()) meet_at_volatile(address, is_write, code);
  if (size == 0) return;
  const Access access = {
      static_cast<const char*>(address), size, is_write, is_volatile, is_aggregate, code};
  if (!engine::block_observer) return on_host_access(access);
  const engine::Span own = thread_state_around(address);
  own.size ? on_own_state(own, access) : on_access(access);
}

// The kinds of access that are rare, or slow anyway, share one copy: it shortens the build.
__attribute__((noinline)) void report_unusual(const void* address, size_t size, bool is_write,
                                              bool is_volatile, bool is_aggregate, void* caller) {
  report(address, size, is_write, is_volatile, is_aggregate, caller);
}

template <size_t Size, bool IsWrite, bool IsVolatile>
NVCC_PLUGIN_ALWAYS_INLINE void report_scalar(const void* address, void* caller) {
  if (IsVolatile) return report_unusual(address, Size, IsWrite, true, false, caller);
  on_plain_access<Size, IsWrite>(static_cast<const char*>(address),
                                 reinterpret_cast<uintptr_t>(caller));
}

}  // namespace

template <size_t Size, bool IsWrite>
__attribute__((noinline, flatten)) void sort_out(const char* address, uintptr_t code) {
  report(address, Size, IsWrite, false, false, reinterpret_cast<void*>(code));
}

#define NVCC_PLUGIN_ACCESS(name, size, is_write, is_volatile)                                \
  __attribute__((flatten)) void __tsan_##name##size(void* address) {                         \
    report_scalar<size, is_write, is_volatile>(address, __builtin_return_address(0));        \
  }                                                                                          \
  void __tsan_unaligned_##name##size(void* address) {                                        \
    report_unusual(address, size, is_write, is_volatile, true, __builtin_return_address(0)); \
  }

#define NVCC_PLUGIN_ACCESSES(size)                     \
  NVCC_PLUGIN_ACCESS(read, size, false, false)         \
  NVCC_PLUGIN_ACCESS(write, size, true, false)         \
  NVCC_PLUGIN_ACCESS(volatile_read, size, false, true) \
  NVCC_PLUGIN_ACCESS(volatile_write, size, true, true)

#define NVCC_PLUGIN_UPDATE(bits, operation)                                                     \
  uint##bits##_t __tsan_atomic##bits##_fetch_##operation(uint##bits##_t* at, uint##bits##_t by, \
                                                         int) {                                 \
    return __atomic_fetch_##operation(at, by, __ATOMIC_SEQ_CST);                                \
  }

#define NVCC_PLUGIN_COMPARE_EXCHANGE(bits, strength)                                  \
  int __tsan_atomic##bits##_compare_exchange_##strength(                              \
      uint##bits##_t* at, uint##bits##_t* expected, uint##bits##_t value, int, int) { \
    return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST,  \
                                       __ATOMIC_SEQ_CST);                             \
  }

// The compiler replaces atomic operations rather than announcing them.
#define NVCC_PLUGIN_ATOMICS(bits)                                                                \
  uint##bits##_t __tsan_atomic##bits##_load(const uint##bits##_t* at, int) {                     \
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                                \
  }                                                                                              \
  void __tsan_atomic##bits##_store(uint##bits##_t* at, uint##bits##_t value, int) {              \
    __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                                               \
  }                                                                                              \
  uint##bits##_t __tsan_atomic##bits##_exchange(uint##bits##_t* at, uint##bits##_t value, int) { \
    return __atomic_exchange_n(at, value, __ATOMIC_SEQ_CST);                                     \
  }                                                                                              \
  uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                                     \
      uint##bits##_t* at, uint##bits##_t expected, uint##bits##_t value, int, int) {             \
    return __sync_val_compare_and_swap(at, expected, value);                                     \
  }                                                                                              \
  NVCC_PLUGIN_COMPARE_EXCHANGE(bits, weak)                                                       \
  NVCC_PLUGIN_COMPARE_EXCHANGE(bits, strong)                                                     \
  NVCC_PLUGIN_UPDATE(bits, add)                                                                  \
  NVCC_PLUGIN_UPDATE(bits, sub)                                                                  \
  NVCC_PLUGIN_UPDATE(bits, and)                                                                  \
  NVCC_PLUGIN_UPDATE(bits, or)                                                                   \
  NVCC_PLUGIN_UPDATE(bits, xor)                                                                  \
  NVCC_PLUGIN_UPDATE(bits, nand)

extern "C" {

NVCC_PLUGIN_ACCESSES(1)
NVCC_PLUGIN_ACCESSES(2)
NVCC_PLUGIN_ACCESSES(4)
NVCC_PLUGIN_ACCESSES(8)
NVCC_PLUGIN_ACCESSES(16)
NVCC_PLUGIN_ATOMICS(8)
NVCC_PLUGIN_ATOMICS(16)
NVCC_PLUGIN_ATOMICS(32)
NVCC_PLUGIN_ATOMICS(64)

void __tsan_read_range(void* address, size_t size) {
  report(address, size, false, false, true, __builtin_return_address(0));
}

void __tsan_write_range(void* address, size_t size) {
  report(address, size, true, false, true, __builtin_return_address(0));
}

void __tsan_vptr_read(void* address) {
  report(address, sizeof(void*), false, false, false, __builtin_return_address(0));
}

void __tsan_vptr_update(void* address, void*) {
  report(address, sizeof(void*), true, false, false, __builtin_return_address(0));
}

void* __tsan_memmove(void* destination, const void* source, size_t size) {
  report(source, size, false, false, true, __builtin_return_address(0));
  report(destination, size, true, false, true, __builtin_return_address(0));
  return __builtin_memmove(destination, source, size);
}

void* __tsan_memcpy(void* destination, const void* source, size_t size) {
  report(source, size, false, false, true, __builtin_return_address(0));
  report(destination, size, true, false, true, __builtin_return_address(0));
  return __builtin_memmove(destination, source, size);
}

void* __tsan_memset(void* destination, int value, size_t size) {
  report(destination, size, true, false, true, __builtin_return_address(0));
  return __builtin_memset(destination, value, size);
}

void __tsan_func_entry(void* caller) {
  if (engine::block_observer) on_call(reinterpret_cast<uintptr_t>(caller));
}

void __tsan_func_exit() {
  if (engine::block_observer) on_return();
}

void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) {}
void __tsan_init() {}
void __tsan_ignore_thread_begin() {}
void __tsan_ignore_thread_end() {}

}  // extern "C"

}  // namespace nvcc_plugin::checks

namespace nvcc_plugin::engine {

void* observed_memcpy(void* destination, const void* source, size_t size) {
  checks::report(source, size, false, false, true, __builtin_return_address(0));
  checks::report(destination, size, true, false, true, __builtin_return_address(0));
  return __builtin_memcpy(destination, source, size);
}

void* observed_memset(void* destination, int value, size_t size) {
  checks::report(destination, size, true, false, true, __builtin_return_address(0));
  const bool is_plain_run = is_shared_address(destination) && !checking_memory();
  return is_plain_run ? shared_memset(destination, value, size)
                      : __builtin_memset(destination, value, size);
}

}  // namespace nvcc_plugin::engine
