#include "shortfall.h"

#include <algorithm>

namespace nvcc_plugin::checks::results {
namespace {

// One array, as one launch has used it.
class Usage {
 public:
  Usage(const CheckedLaunch& launch, const Tracked& its_memory)
      : memory(its_memory),
        size_(memory.element.size ? memory.element.size : size_t{1} << memory.shadow.shift()),
        began_(launch.began) {}

  size_t length() const { return memory.span.size / size_; }

  // Less the padding of its last row.
  size_t used_length() const { return memory.used_bytes() / size_; }

  bool is_written(size_t element) const { return use_of(element).write >= began_; }
  bool is_used(size_t element) const { return use_of(element).either() >= began_; }

  // The number of elements up to the last that any launch has used.
  size_t reach() const {
    return engine::round_up(memory.shadow.touched_bytes(memory.used_bytes()), size_) / size_;
  }

  engine::Span bytes(size_t first, size_t end) const {
    return {memory.span.start + first * size_, (end - first) * size_};
  }

  const Tracked& memory;

 private:
  // Of any of its fields.
  LatestUse use_of(size_t element) const {
    LatestUse latest = {};
    for (size_t byte = 0; byte < size_; byte += size_t{1} << memory.shadow.shift()) {
      const LatestUse use = latest_use(memory, element * size_ + byte);
      latest = {std::max(latest.read, use.read), std::max(latest.write, use.write)};
    }
    return latest;
  }

  size_t size_;
  Time began_;
};

size_t threads_of(const engine::Grid& grid) {
  const dim3 block = grid.configuration.block;
  return grid.block_count * block.x * block.y * block.z;
}

// The bound counts the array's elements, its rows or its columns, and use stops just where the
// tested index does.
Shortfall behind_guard(const CheckedLaunch& launch, guards::Guard guard, const Usage& array) {
  const size_t length = array.length(), end = array.used_length(), reached = guard.highest + 1;
  if (length % guard.bound || !array.is_used(0) || array.is_used(end - 1)) return {};
  const size_t each = length / guard.bound;
  const bool is_of_rows = array.is_used(guard.highest * each) && !array.is_used(reached * each);
  const bool is_of_columns = array.is_used(guard.highest) && !array.is_used(reached) && each > 1 &&
                             array.is_used(guard.bound);
  if (!is_of_rows && !is_of_columns) return {};
  const size_t first = is_of_rows ? reached * each : reached;
  const engine::Span missing = array.bytes(first, end);
  const bool is_input = !array.is_written(0), has_threads = threads_of(launch.grid) >= length;
  const bool is_unset = is_fresh(array.memory, missing);
  // An index that is always 0 may as well be an argument, such as the row to work on.
  if (guard.highest == 0 && !has_threads && !is_unset && threads_of(launch.grid) > 1) return {};
  if (is_input && is_unset) return {};
  const char* const problem = is_input      ? "unread input"
                              : has_threads ? "index stops short"
                                            : "grid too small";
  return {problem, missing, (guard.bound - reached) * each, is_input, guard};
}

// Whether some argument, or the product of two, is this number.
bool is_among_sizes(const engine::Invocation& call, size_t count) {
  Vector<size_t> sizes = {1};
  for (unsigned index = 1; index < call.count; ++index) {
    const auto* const words = static_cast<const uint32_t*>(call.arguments[index]);
    const size_t bytes = call.types[index].is_data_pointer ? 0 : call.types[index].size;
    sizes.append(words, words + std::min<size_t>(bytes / sizeof *words, 16));
  }
  return std::any_of(sizes.begin(), sizes.end(), [&](size_t size) {
    return size > 1 && count % size == 0 && std::count(sizes.begin(), sizes.end(), count / size);
  });
}

struct Inputs {
  bool exist = false;
  bool stop_alike = false;  // One is as long as the output, and was read just as far.
  bool start_alike = true;  // None that is as long had its first element read.
};

Inputs inputs_of(const CheckedLaunch& launch, const Usage& output) {
  Inputs inputs;
  for (const Tracked* memory : launch.arrays) {
    if (memory == &output.memory) continue;
    const Usage input(launch, *memory);
    inputs.exist = true;
    if (input.length() != output.length() || input.is_written(input.length() / 2)) continue;
    inputs.stop_alike |= input.reach() == output.reach() && !input.is_written(0);
    inputs.start_alike &= !input.is_used(0);
  }
  return inputs;
}

// A stencil or a compaction reads all of its input, whereas a kernel whose index is wrong leaves
// out the same elements of its input and its output.
Shortfall beside_input(const CheckedLaunch& launch, const Usage& output) {
  const size_t length = output.used_length();
  if (length < 3 || (output.is_used(0) && output.is_used(length - 1))) return {};
  const engine::Invocation& call = launch.grid.invocation;
  if (output.is_written(1) && output.is_written(length - 1)) {
    const bool skips_first = is_fresh(output.memory, output.bytes(0, 1)) &&
                             inputs_of(launch, output).start_alike && is_among_sizes(call, length);
    return skips_first ? Shortfall{"first result unwritten", output.bytes(0, 1), 1} : Shortfall{};
  }
  if (!output.is_written(0)) return {};
  const size_t reach = output.reach();
  if (reach >= length || !output.is_written(reach - 1)) return {};
  const bool is_one_short = reach + 1 == length && output.is_written(reach - 2);
  // Unchecked blocks may have gone on, unless the last thread was meant for the last element.
  if (!launch.is_whole && !is_one_short && threads_of(launch.grid) != length) return {};
  const engine::Span missing = output.bytes(reach, length);
  const Inputs inputs = inputs_of(launch, output);
  const bool is_unset = is_fresh(output.memory, missing);
  const bool is_meant_whole =
      is_among_sizes(call, length) || (is_unset && !is_among_sizes(call, reach));
  const bool is_short =
      inputs.exist ? inputs.stop_alike && (is_unset || is_one_short) : is_unset && is_one_short;
  if (!is_meant_whole || !is_short) return {};
  const bool has_threads = threads_of(launch.grid) >= length;
  return {has_threads ? "index stops short" : "grid too small", missing, length - reach};
}

}  // namespace

LatestUse latest_use(const Tracked& memory, size_t offset) {
  if (!memory.shadow.is_touched(offset)) return {};
  const Shadow& shadow = memory.shadow;
  const size_t cell = offset >> shadow.shift();
  return {std::max(shadow.first_read(cell).time(), shadow.last_read(cell).time()),
          shadow.write(cell).time()};
}

// An unchecked block may have been there, but then it has left only zeros.
bool is_fresh(const Tracked& memory, engine::Span bytes) {
  if (!memory.written || memory.is_filled) return false;
  const engine::HostAccess access(bytes.start, bytes.size);
  const size_t first = bytes.start - memory.span.start, last = first + bytes.size - 1;
  return !memory.written[first] && !memory.written[last] && memory.is_as_allocated(first) &&
         memory.is_as_allocated(last);
}

Shortfall find_shortfall(const CheckedLaunch& launch, const Vector<guards::Guard>& unreached,
                         const Tracked& array) {
  const Usage usage(launch, array);
  if (usage.used_length() == 0) return {};
  for (const guards::Guard guard : unreached) {
    if (const Shortfall found = behind_guard(launch, guard, usage); found.problem) return found;
  }
  return beside_input(launch, usage);
}

}  // namespace nvcc_plugin::checks::results
