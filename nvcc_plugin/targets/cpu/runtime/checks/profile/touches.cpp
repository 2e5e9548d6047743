#include "touches.h"

#include <algorithm>
#include <vector>

namespace nvcc_plugin::checks {
namespace {

constexpr size_t kRangesKept = 6;
constexpr size_t kMostCellsInRow = 66;  // Holds a padded tile of 64.
constexpr size_t kMostFlatCells = 2048;
constexpr size_t kCellsInRecord = 256;

// A cell of the picture is its first thread's number, with these in the low bits.
enum Mark : long long { kUntouched = -1, kPartly = 1, kSeveral = 2, kMarkBits = 2 };

// Counts rising numbers, and keeps their first runs as pairs of a start and an end.
class Ranges {
 public:
  void add(size_t number) {
    const bool continues = count_++ > 0 && number == next_;
    next_ = number + 1;
    if (!continues && ++runs_ <= kRangesKept) bounds_[2 * runs_ - 2] = number;
    if (runs_ <= kRangesKept) bounds_[2 * runs_ - 1] = next_;
  }

  void write(events::Record& record, const char* key) const {
    long long values[1 + 2 * kRangesKept] = {static_cast<long long>(count_)};
    const size_t kept = 2 * std::min(runs_, kRangesKept);
    std::copy_n(bounds_, kept, values + 1);
    record.integers(key, values, 1 + kept);
  }

 private:
  size_t count_ = 0;
  size_t runs_ = 0;
  size_t next_ = 0;
  long long bounds_[2 * kRangesKept] = {};
};

Ranges unmarked(const std::vector<bool>& marks) {
  Ranges ranges;
  for (size_t index = 0; index < marks.size(); ++index) {
    if (!marks[index]) ranges.add(index);
  }
  return ranges;
}

// A power of two, as blocks mostly are, so that a cell seldom straddles two of them.
size_t bin_for(size_t length, size_t most_cells) {
  size_t bin = 1;
  while (length > bin * most_cells) bin *= 2;
  return bin;
}

}  // namespace

Touches::~Touches() {
  if (table_) munmap(table_, element_count_ * sizeof(Touch));
}

bool Touches::make_table(size_t element_count) {
  table_ = reinterpret_cast<Touch*>(engine::map_pages(element_count * sizeof(Touch)));
  if (!table_) return false;
#ifdef MADV_HUGEPAGE
  madvise(table_, element_count * sizeof(Touch), MADV_HUGEPAGE);
#endif
  element_count_ = element_count;
  return true;
}

void Touches::add(size_t element, uint16_t parts, ThreadId by, bool is_atomic) {
  ++accesses_;
  lowest_ = std::min(lowest_, element);
  Touch& touch = table_[element];
  if (!touch.parts) {
    touch = {by.block, by.thread, !is_atomic, false, parts};
    return;
  }
  if (touch.block == by.block && touch.thread == by.thread) {
    touch.parts |= parts;
  } else if (touch.parts & parts) {  // Other parts may belong to other threads, as fields can.
    touch.is_shared = true;
  }
  touch.is_plain |= !is_atomic;
}

void Touches::add_outside(long long element) {
  outside_.lowest = outside_.count ? std::min(outside_.lowest, element) : element;
  outside_.highest = outside_.count++ ? std::max(outside_.highest, element) : element;
}

void Touches::write_summary(events::Record record, View view) const {
  Ranges untouched, several, atomic;
  const bool is_matrix = view.rows > 1;
  std::vector<bool> is_row_touched(is_matrix * view.rows),
      is_column_touched(is_matrix * view.columns);
  for (size_t row = 0, index = 0; row < view.rows; ++row) {
    for (size_t column = 0; column < view.columns; ++column, ++index) {
      const Touch touch = at(view, index);
      if (touch.is_shared) (touch.is_plain ? several : atomic).add(index);
      if (!touch.parts) {
        untouched.add(index);
      } else if (is_matrix) {
        is_row_touched[row] = is_column_touched[column] = true;
      }
    }
  }
  untouched.write(record, "untouched");
  several.write(record, "several");
  atomic.write(record, "atomic");
  unmarked(is_row_touched).write(record, "untouched_rows");
  unmarked(is_column_touched).write(record, "untouched_columns");
  const long long first = view.first;
  const long long outside[] = {outside_.count, outside_.lowest - first, outside_.highest - first};
  record.integers("outside", outside, 3).integer("accesses", accesses_).write();
}

long long Touches::cell(View view, size_t row, size_t column, size_t height, size_t width) const {
  long long owner = kUntouched, marks = 0;
  for (size_t y = row; y < std::min(row + height, view.rows); ++y) {
    for (size_t x = column; x < std::min(column + width, view.columns); ++x) {
      const Touch touch = at(view, y * view.columns + x);
      if (!touch.parts) marks |= kPartly;
      if (touch.is_shared && touch.is_plain) marks |= kSeveral;
      if (touch.parts && owner == kUntouched) owner = 1024LL * touch.block + touch.thread;
    }
  }
  return owner == kUntouched ? owner : owner << kMarkBits | marks;
}

void Touches::write_picture(const events::Record& record, View view) const {
  const size_t height = bin_for(view.rows, kMostCellsInRow);
  const size_t width = bin_for(view.columns, view.rows > 1 ? kMostCellsInRow : kMostFlatCells);
  std::vector<long long> cells;
  for (size_t row = 0; row < view.rows; row += height) {
    for (size_t column = 0; column < view.columns; column += width) {
      cells.push_back(cell(view, row, column, height, width));
    }
  }
  for (size_t first = 0; first < cells.size(); first += kCellsInRecord) {
    events::Record(record)
        .integer("height", height)
        .integer("width", width)
        .integers("cells", &cells[first], std::min(kCellsInRecord, cells.size() - first))
        .write();
  }
}

}  // namespace nvcc_plugin::checks
