// Who has read, or who has written, each element of one array.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "checks/observed/by_rank.h"
#include "engine/system.h"
#include "events.h"

namespace nvcc_plugin::checks {

// Numbered with x running fastest.
struct ThreadId {
  uint32_t block;
  uint16_t thread;
};

// While each thread in turn touches the whole of the next element, as it often does, no table is
// needed.
struct Run {
  size_t first_element = 0;
  size_t size = 0;
  size_t next_thread = 0;  // Of the grid.
  size_t block_size = 0;

  // These let the next access skip all other tests. TracedArray sets them.
  const char* next_address = nullptr;
  const char* array_end = nullptr;
  size_t element_bytes = 0;

  bool extend(const char* address, size_t bytes, size_t thread) {
    if (is_rare(address != next_address) || is_rare(thread != next_thread) ||
        is_rare(bytes != element_bytes) || is_rare(address == array_end)) {
      return false;
    }
    next_address += bytes, ++next_thread, ++size;
    return true;
  }
};

class Touches {
 public:
  Touches() = default;
  Touches(const Touches&) = delete;
  ~Touches();

  bool is_used() const { return table_ || run_.size || outside_.count; }
  bool touches_below(size_t element) const { return lowest_ < element; }

  // `parts` has a bit for each sixteenth of the element. False if there is no memory for it.
  bool add(size_t element, size_t element_count, uint16_t parts, ThreadId by, bool is_atomic);

  // The quick way to add a plain access to a whole element. False if it takes add().
  bool add_whole(size_t element, ThreadId by) {
    if (is_rare(!table_ || element >= element_count_)) return false;
    note(element, UINT16_MAX, by, false);
    return true;
  }

  Run* run() { return table_ || !run_.size ? nullptr : &run_; }

  void add_outside(long long element);

  // The elements from `first` on, in rows of `columns`. A flat array is one row.
  struct View {
    size_t first;
    size_t rows;
    size_t columns;
  };

  // Each takes a record that names the array.
  void write_summary(events::Record record, View view) const;
  void write_picture(const events::Record& record, View view) const;

 private:
  struct Touch {
    uint32_t block;  // Of the first thread to come.
    uint16_t thread : 10;
    uint16_t is_plain : 1;   // Some access was not atomic.
    uint16_t is_shared : 1;  // Several threads used the same bytes.
    uint16_t parts;
  };

  struct Outside {
    long long count = 0;
    long long lowest = 0;
    long long highest = 0;
  };

  // Elements that all look like the first, but for their threads.
  struct Stretch {
    Touch first;
    size_t size;
  };

  bool make_table();
  void note(size_t element, uint16_t parts, ThreadId by, bool is_atomic);
  Stretch stretch_at(size_t element, size_t most) const;
  long long cell(View view, size_t row, size_t column, size_t height, size_t width) const;

  Run run_;
  Touch* table_ = nullptr;
  size_t element_count_ = 0;
  size_t lowest_ = SIZE_MAX;
  long long accesses_ = 0;  // Beside the run's.
  Outside outside_;
};

}  // namespace nvcc_plugin::checks
