// One array of a traced launch.
#pragma once

#include <string>

#include "checks/access.h"
#include "costs.h"
#include "row_length.h"
#include "touches.h"

namespace nvcc_plugin::checks {

struct TracedArray {
  bool ignores(ThreadId by) const { return is_shared && by.block != 0; }

  // Gives the run that the block's later accesses may extend by themselves, if there is one.
  Run* add(const Access& access, Operation operation, ThreadId by);

  // For a plain access to one whole element. False if it is another, or is to another array.
  template <size_t Size, bool IsWrite>
  bool add_if_usual(const char* address, uintptr_t code, ThreadId by) {
    if (is_rare(!span.contains(address))) return false;
    if (ignores(by)) return true;
    Touches& touches = IsWrite ? writes : reads;
    const size_t offset = address - first_element_;
    if (is_rare(plain_size_ != Size || offset % Size || row_length.watches(code))) return false;
    return touches.add_whole(offset / Size, by);
  }

  // `launch` and `number` identify it in each record.
  void write(int launch, int number, const engine::LaunchConfiguration& shape,
             const std::vector<long long>& numbers) const;

  std::string name;  // Empty if it has none.
  bool is_shared;
  engine::Span span;
  char* origin;  // Element 0. A parameter may point into the middle of an allocation.
  engine::ElementType element;

  bool is_too_large = false;
  Touches reads;
  Touches writes;
  RowLength row_length;

 private:
  const char* first_element_ = nullptr;
  size_t plain_size_ = 0;  // The element's, once it is known to be a power of two.
};

}  // namespace nvcc_plugin::checks
