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
enum Flag : long long { kUntouched = -1, kPartly = 1, kSeveral = 2, kFlagBits = 2 };

// Counts rising numbers, and keeps their first runs as pairs of a start and an end.
class Ranges {
 public:
  void add(size_t number, size_t count) {
    const bool continues = count_ > 0 && number == next_;
    count_ += count;
    next_ = number + count;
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

Ranges those_unused(const std::vector<char>& is_used) {
  Ranges ranges;
  for (size_t index = 0; index < is_used.size(); ++index) {
    if (!is_used[index]) ranges.add(index, 1);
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

bool Touches::make_table() {
  const size_t bytes = element_count_ * sizeof(Touch);
  Touch* const table = reinterpret_cast<Touch*>(engine::map_pages(bytes));
  if (!table) return false;
#ifdef MADV_HUGEPAGE
  madvise(table, bytes, MADV_HUGEPAGE);
#endif
  for (size_t each = run_.first_element; each < run_.first_element + run_.size; ++each) {
    table[each] = stretch_at(each, 1).first;
  }
  table_ = table;
  run_.element_bytes = 0;
  return true;
}

bool Touches::add(size_t element, size_t element_count, uint16_t parts, ThreadId by,
                  bool is_atomic) {
  element_count_ = element_count;
  if (!table_ && parts == UINT16_MAX && !is_atomic) {
    const size_t block_size = engine::current_block->thread_count();
    const size_t thread = by.block * block_size + by.thread;
    if (!run_.size) run_ = {lowest_ = element, 0, thread, block_size};
    if (element == run_.first_element + run_.size && thread == run_.next_thread)
      return ++run_.size, ++run_.next_thread, true;
  }
  if (!table_ && !make_table()) return false;
  note(element, parts, by, is_atomic);
  return true;
}

Touches::Stretch Touches::stretch_at(size_t element, size_t most) const {
  if (table_) return {table_[element], 1};
  if (element < run_.first_element) return {{}, std::min(most, run_.first_element - element)};
  const size_t ahead = element - run_.first_element, thread = run_.next_thread - run_.size + ahead;
  if (ahead >= run_.size) return {{}, most};
  const Touch touch = {uint32_t(thread / run_.block_size), uint16_t(thread % run_.block_size), true,
                       false, UINT16_MAX};
  return {touch, std::min(most, run_.size - ahead)};
}

void Touches::note(size_t element, uint16_t parts, ThreadId by, bool is_atomic) {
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
  std::vector<char> is_row_touched(is_matrix * view.rows),
      is_column_touched(is_matrix * view.columns);
  for (size_t row = 0; row < view.rows; ++row) {
    for (size_t column = 0; column < view.columns;) {
      const size_t index = row * view.columns + column;
      const auto [touch, size] = stretch_at(view.first + index, view.columns - column);
      if (touch.is_shared) (touch.is_plain ? several : atomic).add(index, size);
      if (!touch.parts) {
        untouched.add(index, size);
      } else if (is_matrix) {
        is_row_touched[row] = true;
        std::fill_n(&is_column_touched[column], size, true);
      }
      column += size;
    }
  }
  untouched.write(record, "untouched");
  several.write(record, "several");
  atomic.write(record, "atomic");
  those_unused(is_row_touched).write(record, "untouched_rows");
  those_unused(is_column_touched).write(record, "untouched_columns");
  const long long first = view.first;
  const long long outside[] = {outside_.count, outside_.lowest - first, outside_.highest - first};
  record.integers("outside", outside, 3).integer("accesses", accesses_ + run_.size).write();
}

long long Touches::cell(View view, size_t row, size_t column, size_t height, size_t width) const {
  long long owner = kUntouched, flags = 0;
  for (size_t y = row; y < std::min(row + height, view.rows); ++y) {
    for (size_t x = column, end = std::min(column + width, view.columns); x < end;) {
      const auto [touch, size] = stretch_at(view.first + y * view.columns + x, end - x);
      x += size;
      if (!touch.parts) flags |= kPartly;
      if (touch.is_shared && touch.is_plain) flags |= kSeveral;
      if (touch.parts && owner == kUntouched) owner = 1024LL * touch.block + touch.thread;
    }
  }
  return owner == kUntouched ? owner : owner << kFlagBits | flags;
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
