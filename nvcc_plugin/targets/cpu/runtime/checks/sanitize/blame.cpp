#include "blame.h"

#include <algorithm>

#include "engine/block.h"
#include "engine/grid.h"

namespace nvcc_plugin::checks {
namespace {

// Overruns are commoner, and go further, than accesses before an array's start.
constexpr ptrdiff_t kOverrunsPerUnderrun = 8;

bool is_given_to_kernel(const Tracked& memory) {
  const auto given = arrays_given(engine::current_block->grid().invocation);
  return std::find(given.begin(), given.end(), &memory) != given.end();
}

}  // namespace

Tracked* allocation_meant(const char* address, const Tracked* usual) {
  Tracked* const nearest = nearest_allocation(address);
  const auto [before, after] = allocations_around(address);
  if (!before || !after || before->span.contains(address)) return nearest;
  // Variables lie among other data, and so are not each other's neighbours.
  if (before->is_variable || after->is_variable) return nearest;
  const bool is_before_given = is_given_to_kernel(*before);
  if (is_before_given != is_given_to_kernel(*after)) return is_before_given ? before : after;
  if (usual == before || usual == after) return usual == before ? before : after;
  const ptrdiff_t overrun = address - before->span.end(), underrun = after->span.start - address;
  return overrun / kOverrunsPerUnderrun < underrun ? before : after;
}

bool has_wrapped_index(const char* address) {
  constexpr size_t kMostStepsBelow = 1 << 14;
  const auto is_reached_by = [address](engine::Span array, const engine::ElementType& element) {
    const size_t row = size_t{element.size} * element.row_extents[0];
    for (const size_t step : {size_t{element.size}, row}) {
      const size_t offset = size_t(address - array.start) - (step << 32) + kMostStepsBelow * step;
      if (step && offset < array.size + kMostStepsBelow * step) return true;
    }
    return false;
  };
  for (const Tracked* each : arrays_given(engine::current_block->grid().invocation)) {
    if (is_reached_by(each->span, each->element)) return true;
  }
  for (const engine::SharedVariable& each : engine::current_block->shared.variables()) {
    if (is_reached_by(each.span, each.name ? each.element : engine::kElementType<int>)) return true;
  }
  return false;
}

}  // namespace nvcc_plugin::checks
