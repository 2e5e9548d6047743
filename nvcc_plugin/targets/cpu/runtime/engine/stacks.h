// The stacks of a block's fibers.
#pragma once

#include <nvcc_plugin/engine/context.h>

#include "system.h"

namespace nvcc_plugin::engine {

// A GPU thread may have 512 KB of local memory. The rest is for the C library.
constexpr size_t kFiberStackBytes = 576 << 10;
constexpr size_t kHomeStackBytes = 8 << 20;

class Stacks {
 public:
  explicit Stacks(size_t bytes_each) : bytes_each_(bytes_each) {}
  Stacks(const Stacks&) = delete;
  ~Stacks();

  // False if the system has no room.
  bool reserve(unsigned count);

  // Makes `context` start `entry`, which must never return, on the stack numbered `index`.
  void prepare(Context& context, unsigned index, void (*entry)()) const;

  // Runs `entry`, which must never return, on the first stack.
  [[noreturn]] void enter(void (*entry)()) const;

  // Makes `context` ready to hold the caller, which stays on its own stack.
  void adopt(Context& context, unsigned index) const;

  char* top(unsigned index) const;
  bool is_past_top(const void* address) const {
    return span_.start && Span{span_.end() - kPageBytes, kPageBytes}.contains(address);
  }
  const Span& span() const { return span_; }

  // Everything that a suspended fiber holds lies between this address and the top of its stack.
  static const char* bottom(const Context& context);

 private:
  const size_t bytes_each_;
  Span span_;
  size_t stride_ = 0;
  unsigned count_ = 0;
};

}  // namespace nvcc_plugin::engine
