#include "shortfall.h"

#include <algorithm>

#include "containers/map.h"

namespace nvcc_plugin::checks::results {
namespace {

// For each array that blocks have written alike, whether it was always by threads of one rank.
struct RepeatedWrites : Map<const Tracked*, bool> {};

// An array counted in elements, without the padding of its rows.
class Elements {
 public:
  explicit Elements(const Usage& usage)
      : memory_(*usage.memory),
        size_(memory_.element.size ? memory_.element.size : size_t{1} << memory_.shadow.shift()),
        end_(engine::round_up(usage.whole().end, size_)),
        length(index_at(memory_.used_bytes())),
        reach(std::min(index_at(end_), length)) {}

  Extent bytes_of(size_t index) const { return {offset_of(index), offset_of(index) + size_}; }
  Extent tail() const { return {end_, bytes_of(length - 1).end}; }

  Shortfall short_by(const char* problem, size_t first, size_t count) const {
    return {problem, tail(), offset_of(first), count};
  }

 private:
  size_t row_length() const { return std::max<size_t>(memory_.row_bytes / size_, 1); }

  size_t index_at(size_t offset) const {
    if (!memory_.pitch) return offset / size_;
    return offset / memory_.pitch * row_length() +
           std::min(offset % memory_.pitch / size_, row_length());
  }

  size_t offset_of(size_t index) const {
    if (!memory_.pitch) return index * size_;
    return index / row_length() * memory_.pitch + index % row_length() * size_;
  }

  const Tracked& memory_;
  const size_t size_;
  const size_t end_;

 public:
  const size_t length;
  const size_t reach;  // How many there are up to the last that the launch used.
};

size_t threads_of(const engine::Grid& grid) {
  const dim3 block = grid.configuration.block;
  return grid.block_count * block.x * block.y * block.z;
}

// An array seen as [any][extent][inner], and where on the middle axis its use stopped.
struct Axis {
  size_t extent = 0;
  size_t inner = 0;
  size_t reached = 0;
};

bool stops_at_guard(Axis axis, const guards::Guard& guard, const Elements& array) {
  if (axis.reached >= axis.extent) return false;
  if (guard.step == 0) return axis.reached == guard.highest + 1 && array.reach % axis.inner == 0;
  // The test may be of the next element, as in `i + 1 < n`, or of the first of a thread's few.
  return axis.reached >= guard.highest && axis.reached <= guard.highest + guard.step + 1;
}

// The axis that the guard is about. It is a little longer than the bound if it has a border.
Axis axis_behind(const guards::Guard& guard, const Elements& array) {
  const size_t border =
      guard.is_constant + (guard.step ? std::min<size_t>(guard.bound / 16, 8) : 0);
  for (size_t extent = guard.bound; extent <= guard.bound + border; ++extent) {
    if (array.length % extent) continue;
    const size_t others = array.length / extent;
    for (size_t factor = 1; factor * factor <= others; ++factor) {
      if (others % factor) continue;
      for (const size_t inner : {others / factor, factor}) {
        const Axis axis = {extent, inner, (array.reach - 1) / inner % extent + 1};
        if (stops_at_guard(axis, guard, array)) return axis;
      }
    }
  }
  return {};
}

const char* problem_behind(const guards::Guard& guard, const engine::Grid& grid, size_t length) {
  const dim3 size = grid.configuration.grid;
  const unsigned blocks[] = {size.x, size.y, size.z};
  if (guard.axis > 0 && blocks[guard.axis] == 1) return "flat grid";
  return threads_of(grid) >= length ? "index stops short" : "grid too small";
}

// As after a crop, where the rest of the input is not wanted.
bool has_whole_output(const CheckedLaunch& launch, const Vector<Usage>& arrays) {
  return std::any_of(arrays.begin(), arrays.end(), [&](const Usage& each) {
    const Elements output(each);
    return each.written && each.written.first == 0 && output.reach == output.length &&
           output.length >= threads_of(launch.grid);
  });
}

Shortfall behind_guard(const CheckedLaunch& launch, const Vector<Usage>& arrays, const Usage& usage,
                       guards::Guard guard) {
  const Elements array(usage);
  const Axis axis = axis_behind(guard, array);
  if (!axis.extent) return {};
  const size_t threads = threads_of(launch.grid);
  const bool is_input = !usage.written, is_unset = is_fresh(*usage.memory, array.tail());
  // An index that is always 0 may as well be an argument, such as the row to work on.
  const bool is_for_all = threads >= array.length || threads == 1;
  if (guard.highest == 0 && !is_for_all && !is_unset) return {};
  if (is_input && (is_unset || has_whole_output(launch, arrays))) return {};
  Shortfall shortfall = array.short_by(
      is_input ? "unread input" : problem_behind(guard, launch.grid, array.length),
      axis.reached * axis.inner, array.length / axis.extent * (axis.extent - axis.reached));
  shortfall.is_of_input = is_input;
  shortfall.guard = guard;
  return shortfall;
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
  bool stop_early = false;  // One was not read to its end.
  bool stop_alike = false;  // One is as long as the output, and was read just as far.
  bool start_alike = true;  // None that is as long had its first element read.
};

Inputs inputs_of(const Vector<Usage>& arrays, const Usage& usage) {
  const Elements output(usage);
  Inputs inputs;
  for (const Usage& each : arrays) {
    if (&each == &usage) continue;
    inputs.exist = true;
    if (each.written) continue;
    const Elements input(each);
    inputs.stop_early |= input.reach < input.length;
    if (input.length != output.length) continue;
    inputs.stop_alike |= input.reach == output.reach;
    inputs.start_alike &= each.read.first > 0;
  }
  return inputs;
}

// A stencil leaves out the last element too.
Shortfall at_start(const CheckedLaunch& launch, const Vector<Usage>& arrays, const Usage& usage) {
  const Elements output(usage);
  const Extent first = output.bytes_of(0);
  if (usage.written.first != first.end || output.reach + 1 == output.length) return {};
  if (!is_fresh(*usage.memory, first)) return {};
  Shortfall shortfall = {"first result unwritten", first, 0, 1};
  shortfall.needs_failure = output.reach < output.length || !inputs_of(arrays, usage).start_alike ||
                            !is_among_sizes(launch.grid.invocation, output.length);
  return shortfall;
}

Shortfall behind_repeats(const Usage& usage) {
  const RepeatedWrites& repeated = engine::singleton<RepeatedWrites>();
  const auto found = repeated.find(usage.memory);
  if (found == repeated.end() || !found->second) return {};
  const Elements output(usage);
  Shortfall shortfall =
      output.short_by("blocks overlap", output.reach, output.length - output.reach);
  shortfall.needs_failure = !is_fresh(*usage.memory, output.tail());
  return shortfall;
}

// A scrambled index skips the same elements of the input and the output. So may a correct kernel,
// but not while its blocks write others twice.
Shortfall in_gaps(const CheckedLaunch& launch, const Vector<Usage>& arrays, const Usage& usage) {
  const Tracked& memory = *usage.memory;
  const Elements output(usage);
  if (!launch.is_whole || !memory.knows_written() || memory.pitch || memory.element.is_class ||
      threads_of(launch.grid) < output.length ||
      !engine::singleton<RepeatedWrites>().count(&memory))
    return {};
  const char *const flags = memory.written, *const end = flags + memory.span.size;
  const size_t size = output.bytes_of(0).end, first = (std::find(flags, end, 0) - flags) / size;
  if (first == output.length || !is_fresh(memory, output.bytes_of(first))) return {};
  bool skips_input = false;
  for (const Usage& each : arrays) {
    const Elements input(each);
    if (each.written || input.length != output.length) continue;
    if (each.memory->shadow.is_touched(input.bytes_of(first).first)) return {};
    skips_input = true;
  }
  if (!skips_input) return {};
  return {"index scrambled", output.bytes_of(first), first * size,
          std::count(flags, end, 0) / size};
}

// A stencil or a compaction reads all of its input, whereas a kernel whose index is wrong leaves
// out the same elements of its input and its output.
Shortfall beside_input(const CheckedLaunch& launch, const Vector<Usage>& arrays,
                       const Usage& usage) {
  const Elements output(usage);
  const engine::Invocation& call = launch.grid.invocation;
  const size_t threads = threads_of(launch.grid);
  const bool is_one_short = output.reach + 1 == output.length;
  const bool is_unset = is_fresh(*usage.memory, output.tail());
  const bool is_meant_whole =
      is_among_sizes(call, output.length) || (is_unset && !is_among_sizes(call, output.reach));
  if (usage.written.first > 0 || !is_meant_whole || !(is_unset || is_one_short)) return {};
  if (is_unset && !usage.read && output.reach == 1 && output.length == launch.grid.block_count)
    return output.short_by("only the first block", 1, output.length - 1);
  // Unchecked blocks may have gone on, unless the last thread was meant for the last element.
  const bool is_seen = launch.is_whole || is_one_short || threads == output.length;
  const Inputs inputs = inputs_of(arrays, usage);
  const bool is_sure = is_seen && inputs.stop_alike && usage.written.end >= usage.read.end;
  const bool ran_out_of_threads = threads == output.reach && is_among_sizes(call, output.length);
  const bool is_likely = is_unset && (inputs.stop_early || !inputs.exist || ran_out_of_threads) &&
                         (is_seen || output.reach <= output.length / 2);
  if (!is_sure && !is_likely) return {};
  Shortfall shortfall =
      output.short_by(threads >= output.length ? "index stops short" : "grid too small",
                      output.reach, output.length - output.reach);
  // --sanitize warns of such a copy in any case, and this says more.
  shortfall.needs_failure = !is_sure && !(is_sanitizing && is_one_short);
  return shortfall;
}

}  // namespace

void note_repeated_write(const Finding& writes) {
  const Stamp &now = writes.event.stamp, &earlier = writes.other.stamp;
  if (now.block == earlier.block || now.thread == 0) return;
  auto& [memory, is_alike] = *engine::singleton<RepeatedWrites>().insert(writes.memory, true).first;
  is_alike &= now.thread == earlier.thread && now.site == earlier.site;
}

void forget_repeated_writes() { engine::singleton<RepeatedWrites>().clear(); }

Shortfall find_shortfall(const CheckedLaunch& launch, const Vector<Usage>& arrays,
                         const Usage& array) {
  const Elements elements(array);
  if (elements.length < 3 || elements.reach == 0) return {};
  const bool has_tail = elements.reach < elements.length;
  for (const guards::Guard& guard : guards::unreached()) {
    if (!has_tail) break;
    if (const Shortfall found = behind_guard(launch, arrays, array, guard); found.problem)
      return found;
  }
  if (!array.written) return {};
  Shortfall found = at_start(launch, arrays, array);
  if (!found.problem && has_tail) found = behind_repeats(array);
  if (!found.problem) found = in_gaps(launch, arrays, array);
  return found.problem || !has_tail ? found : beside_input(launch, arrays, array);
}

}  // namespace nvcc_plugin::checks::results
