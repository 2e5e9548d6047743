#include "traced_array.h"

#include <algorithm>

namespace nvcc_plugin::checks {
namespace {

constexpr size_t kMostElements = 1 << 25;

// Nearly every size is a power of two, and a division would cost more than all the rest.
long long floor_divide(long long number, long long divisor) {
  if (!(divisor & (divisor - 1))) return number >> __builtin_ctzll(divisor);
  return number / divisor - (number % divisor < 0);
}

// The sixteenths of an element that these of its bytes fall into.
uint16_t parts_of(long long first, long long end, long long size) {
  if (end - first == size) return UINT16_MAX;
  return (1U << ((end * 16 + size - 1) / size)) - (1U << (first * 16 / size));
}

}  // namespace

Run* TracedArray::add(const Access& access, Operation operation, ThreadId by) {
  if (!element.size) element.size = access.size;  // Its type is not declared, or is void.
  const long long size = element.size, before = floor_divide(origin - span.start, size);
  const long long count = before + floor_divide(span.end() - origin, size);
  is_too_large |= static_cast<size_t>(count) > kMostElements;
  if (is_too_large) return nullptr;
  first_element_ = origin - before * size;
  if (!(size & (size - 1))) plain_size_ = size;
  Touches& touches = operation == Operation::load ? reads : writes;
  const long long first = access.address - first_element_, end = first + access.size;
  if (row_length.watches(access.code)) row_length.measure(access.code, floor_divide(first, size));
  for (long long index = floor_divide(first, size); index * size < end; ++index) {
    if (index < 0 || index >= count) {
      touches.add_outside(index);
      continue;
    }
    const uint16_t parts =
        parts_of(std::max(first - index * size, 0LL), std::min(end - index * size, size), size);
    is_too_large |= !touches.add(index, count, parts, by, operation == Operation::atomic);
  }
  Run* const run = touches.run();
  if (!run) return nullptr;
  run->next_address = first_element_ + (run->first_element + run->size) * size;
  run->array_end = first_element_ + count * size;
  run->element_bytes = size;
  return row_length.watches_block() ? nullptr : run;
}

void TracedArray::write(int launch, int number, const engine::LaunchConfiguration& shape,
                        const std::vector<long long>& numbers) const {
  const auto record = [=](const char* event) {
    return events::Record(event).integer("launch", launch).integer("array", number);
  };
  const size_t size = element.size ? element.size : 1, before = (origin - span.start) / size;
  const size_t first = reads.touches_below(before) || writes.touches_below(before) ? 0 : before;
  const size_t count = before - first + (span.end() - origin) / size;
  long long extents[3] = {};
  size_t axes = 0;
  for (; axes < 3 && element.row_extents[axes]; ++axes) extents[axes] = element.row_extents[axes];
  if (!axes) extents[0] = row_length.of(count, shape, numbers), axes = 1;
  size_t columns = extents[axes - 1];
  if (!columns || !count || count % columns || first < before) columns = count, axes = 0;
  record("trace_array")
      .text("name", name.c_str())
      .integer("is_shared", is_shared)
      .integer("is_too_large", is_too_large)
      .integer("origin", reinterpret_cast<intptr_t>(origin))
      .integer("element_bytes", size)
      .integer("first_index", static_cast<long long>(first - before))
      .integer("count", count)
      .integers("row_extents", extents, axes)
      .write();
  for (const Touches* touches : {&reads, &writes}) {
    if (is_too_large || !touches->is_used()) continue;
    const Touches::View view = {first, axes ? count / columns : 1, columns};
    touches->write_summary(record("trace_use").integer("is_write", touches == &writes), view);
    touches->write_picture(record("trace_cells").integer("is_write", touches == &writes), view);
  }
}

}  // namespace nvcc_plugin::checks
