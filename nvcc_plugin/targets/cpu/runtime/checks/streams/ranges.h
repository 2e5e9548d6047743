// A set of bytes, as ranges of addresses.
#pragma once

#include <vector>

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
  const std::vector<engine::Span>& spans() const { return spans_; }

 private:
  bool extend_by_index(engine::Span bytes);

  std::vector<engine::Span> spans_;
  std::vector<uint32_t> by_end_;  // Guesses at the range that ends at an address, by its hash.
  size_t tidy_count_ = 0;
  bool may_overlap_ = false;  // Even among the tidy ones.
};

}  // namespace nvcc_plugin::checks
