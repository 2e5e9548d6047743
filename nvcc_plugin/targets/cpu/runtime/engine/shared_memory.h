// One OS thread's shared memory. Every __shared__ variable keeps its own place in it for good.
#pragma once

#include <nvcc_plugin/engine/kernel.h>

#include "containers/vector.h"
#include "system.h"

namespace nvcc_plugin::engine {

struct SharedVariable {
  Span span;
  const char* name;  // Null for the dynamic shared memory.
  ElementType element;
  const Kernel* first_user;
};

// An `extern __shared__` declaration, and the kernel that first came to it.
struct DynamicDeclaration {
  const char* name = nullptr;
  const ElementType* element = nullptr;
  const Kernel* first_user = nullptr;
};

class SharedMemory {
 public:
  SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  ~SharedMemory();

  void* reserve(const char* name, size_t size, size_t alignment, ElementType element);
  void begin_launch(const Kernel& kernel, size_t dynamic_bytes);
  void* declare_dynamic(const char* name, const ElementType* element);

  // What the running kernel calls the dynamic shared memory. Empty if it may have several names.
  DynamicDeclaration dynamic_declaration() const;

  const Vector<SharedVariable>& variables() const { return variables_; }
  const Span& span() const { return span_; }

  // The variable that holds `address`, or else the closest.
  const SharedVariable& nearest(const void* address) const;

 private:
  Span span_;
  size_t gap_;  // A small overrun does no harm, as on a GPU, and --sanitize can tell whose it is.
  size_t used_ = 0;
  const Kernel* kernel_ = nullptr;
  Vector<SharedVariable> variables_;
  Vector<DynamicDeclaration> declarations_;
};

}  // namespace nvcc_plugin::engine
