// A set of bytes, as ranges of addresses.
#pragma once

#include "containers/vector.h"
#include "engine/system.h"

namespace nvcc_plugin::checks {

class Ranges {
 public:
  void add(engine::Span bytes);
  void remove(engine::Span bytes);

  // Sorts and merges. Call it before any of the questions below.
  void tidy();

  // The first of these bytes that is in the set, or null.
  const char* first_in(engine::Span bytes) const;
  const char* first_in(const Ranges& other) const;

  bool operator==(const Ranges& other) const;
  const Vector<engine::Span>& spans() const { return spans_; }

 private:
  static constexpr unsigned kWalks = 4;

  bool extend_at(size_t index, engine::Span bytes);
  bool extend_next_in_walk(engine::Span bytes);
  bool extend_by_index(engine::Span bytes);
  bool extend_by_search(engine::Span bytes);
  void begin_walk(size_t index) { next_in_walk_[walks_begun_++ % kWalks] = index + 1; }

  Vector<engine::Span> spans_;
  Vector<uint32_t> by_end_;  // Guesses at the range that ends at an address, by its hash.
  uint32_t next_in_walk_[kWalks] = {};
  unsigned walks_begun_ = 0;
  unsigned searches_since_walk_ = 0;
  size_t tidy_count_ = 0;
  bool may_overlap_ = false;  // Even among the tidy ones.
};

}  // namespace nvcc_plugin::checks
