// Judges whether a launch stopped short of the end of one of its arrays.
#pragma once

#include "check.h"
#include "containers/vector.h"
#include "guards.h"

namespace nvcc_plugin::checks::results {

struct Shortfall {
  const char* problem = nullptr;  // Null if there is none.
  engine::Span missing;           // From the first element that was left out, to the last.
  size_t count = 0;               // Of those elements.
  bool is_of_input = false;
  guards::Guard guard = {};  // The test that shows it, if one does.
};

// When a checked thread last did each, or 0.
struct LatestUse {
  Time read;
  Time write;

  Time either() const { return read > write ? read : write; }
};

LatestUse latest_use(const Tracked& memory, size_t offset);

// Nothing at all has written these bytes, as far as their first and last tell.
bool is_fresh(const Tracked& memory, engine::Span bytes);

Shortfall find_shortfall(const CheckedLaunch& launch, const Vector<guards::Guard>& unreached,
                         const Tracked& array);

}  // namespace nvcc_plugin::checks::results
