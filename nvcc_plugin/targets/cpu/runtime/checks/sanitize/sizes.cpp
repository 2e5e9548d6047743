#include "sizes.h"

#include <algorithm>

#include "containers/map.h"
#include "usage.h"

namespace nvcc_plugin::checks::sizes {
namespace {

constexpr size_t kMostPieces = 64;

// What has been moved to an array, or from it. Of a pitched array, only the first row counts.
struct Moved {
  Map<size_t, size_t> pieces;  // Their sizes, by their offsets.
  size_t bytes = 0;
  size_t end = 0;
  bool is_settled = false;  // Nothing more will be said of it.
  Issued latest;
  long long finding = 0;

  void add(const Tracked& memory, const void* start, size_t size, const Issued& work) {
    const Extent piece = extent_in(memory, start, size);
    if (is_settled || (memory.pitch && piece.first >= memory.pitch)) return;
    size_t& known = pieces[piece.first];
    bytes += size - std::min(size, known);
    known = std::max(size, known);
    end = std::max(end, piece.end);
    latest = work;
    is_settled = pieces.size() > kMostPieces || bytes >= memory.span.size;
  }
};

struct Array {
  Moved in;
  Moved out;
  size_t written_end = 0;  // By kernels.
};

struct Arrays {
  engine::Mutex mutex;
  Map<const Tracked*, Array> by_memory;
  Issued running;
};

Arrays& all() { return engine::singleton<Arrays>(); }

// Half of an array of floats is too often meant, as is one whole element.
bool is_share_of(size_t whole, size_t bytes, size_t element) {
  if (bytes == 0 || bytes == element || whole % element) return false;
  const size_t count = whole / element;
  if (bytes == count) return true;
  if (bytes == sizeof(void*) && whole > bytes) return true;
  return element > sizeof(float) && bytes % count == 0 && bytes < whole;
}

// How many elements the bytes were meant for, or 0. `used_end` is how far kernels went.
size_t count_meant(const Tracked& memory, const Moved& moved, size_t used_end) {
  const size_t element = memory.element.size;
  if (moved.is_settled || moved.pieces.empty() || element < 2 || used_end <= moved.end) return 0;
  const size_t whole = memory.pitch ? memory.row_bytes : memory.span.size;
  if (is_share_of(whole, moved.bytes, element)) return whole / element;
  const size_t first = moved.pieces.begin()->first;
  return first + moved.bytes * element == used_end && moved.bytes != element ? moved.bytes : 0;
}

long long report(const char* problem, const Tracked& memory, const Moved& moved, size_t count) {
  const Details details = {nullptr, nullptr, static_cast<long long>(count)};
  Finding finding = {problem, {}, {}, &memory, memory.span.start, moved.bytes};
  finding.details = &details;
  return report_at(moved.latest, finding);
}

}  // namespace

void SizeCheck::released(const Tracked& memory) {
  engine::Lock lock(all().mutex);
  all().by_memory.erase(&memory);
}

void SizeCheck::command_began(const engine::Command& command) {
  if (command.kind != engine::Command::Kind::copy_or_fill) return;
  engine::Lock lock(all().mutex);
  all().running = {command.name, false, false, command.site};
}

void SizeCheck::filled(const void* start, size_t size) {
  const Tracked* const memory = array_at(start);
  if (!memory || memory->is_page_locked || engine::on_device()) return;
  engine::Lock lock(all().mutex);
  all().by_memory[memory].in.add(*memory, start, size, all().running);
}

void SizeCheck::copied(const void* destination, const void*, size_t size) {
  filled(destination, size);
}

// It is reported at once, in case the program crashes, and taken back if the rest follows.
void SizeCheck::fetched(const Tracked& memory, engine::Span bytes) {
  engine::Lock lock(all().mutex);
  Array& array = all().by_memory[&memory];
  Moved& out = array.out;
  const size_t before = out.bytes;
  out.add(memory, bytes.start, bytes.size, all().running);
  if (out.bytes == before) return;
  if (out.finding) withdraw_finding(std::exchange(out.finding, 0));
  if (const size_t count = count_meant(memory, out, array.written_end))
    out.finding = report("short copy", memory, out, count);
}

void SizeCheck::launch_ended(const CheckedLaunch& launch) {
  engine::Lock lock(all().mutex);
  for (const Tracked* memory : launch.arrays) {
    Array& array = all().by_memory[memory];
    Moved& in = array.in;
    const Usage usage(launch, *memory);
    const bool reads_unset = usage.read.end > std::max(in.end, array.written_end);
    array.written_end = std::max(array.written_end, usage.written.end);
    size_t count = count_meant(*memory, in, usage.whole().end);
    if (!count && reads_unset) count = count_meant(*memory, in, usage.read.end);
    if (!count || (in.finding && !reads_unset)) continue;
    if (in.finding) withdraw_finding(in.finding);
    in.finding = report(reads_unset ? "short input" : "short fill", *memory, in, count);
    in.is_settled = reads_unset;
  }
}

}  // namespace nvcc_plugin::checks::sizes
