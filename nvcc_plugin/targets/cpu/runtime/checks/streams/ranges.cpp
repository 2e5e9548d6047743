#include "ranges.h"

#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <utility>

namespace nvcc_plugin::checks {
namespace {

// A kernel goes through a few arrays side by side, so a new range mostly extends one of the last.
constexpr size_t kRangesTried = 4;
constexpr size_t kMostUntidy = 65536;
constexpr size_t kFewestIndexed = 256;
constexpr unsigned kIndexBits = 15;
constexpr unsigned kMissesPerSearch = 33;

bool extend(engine::Span& range, engine::Span bytes) {
  if (bytes.start < range.start || bytes.start > range.end()) return false;
  if (bytes.end() > range.end()) range.size = bytes.end() - range.start;
  return true;
}

}  // namespace

void Ranges::add(engine::Span bytes) {
  const size_t untidy = spans_.size() - tidy_count_;
  for (size_t back = 1; back <= kRangesTried && back <= untidy; ++back) {
    if (extend(spans_[spans_.size() - back], bytes)) return;
  }
  if (spans_.size() >= kFewestIndexed &&
      (extend_next_in_walk(bytes) || extend_by_index(bytes) || extend_by_search(bytes))) {
    return;
  }
  spans_.push_back(bytes);
  if (untidy > tidy_count_ + kMostUntidy) tidy();
}

bool Ranges::extend_at(size_t index, engine::Span bytes) {
  if (index >= spans_.size() || !extend(spans_[index], bytes)) return false;
  if (index < tidy_count_) may_overlap_ = true;
  return true;
}

// In a grid-stride loop each thread extends its neighbour's ranges, one after another. Lanes that
// ran out of order leave other ranges in between.
bool Ranges::extend_next_in_walk(engine::Span bytes) {
  for (unsigned age = 1; age <= kWalks; ++age) {
    uint32_t& next = next_in_walk_[(walks_begun_ - age) % kWalks];
    for (uint32_t index = next; index < next + kRangesTried; ++index) {
      if (!extend_at(index, bytes)) continue;
      next = index + 1;
      searches_since_walk_ = 0;
      return true;
    }
  }
  return false;
}

// A kernel that goes down the columns of a matrix extends a range from many rows ago. If this
// fails, the caller adds the bytes as a new range.
bool Ranges::extend_by_index(engine::Span bytes) {
  if (by_end_.empty()) by_end_.resize(1 << kIndexBits);
  const auto place_for = [this](const char* end) -> uint32_t& {
    return by_end_[reinterpret_cast<uintptr_t>(end) * 0x9e3779b97f4a7c15ULL >> (64 - kIndexBits)];
  };
  const uint32_t guess = place_for(bytes.start);
  const bool is_extended = extend_at(guess, bytes);
  place_for(bytes.end()) = is_extended ? guess : spans_.size();
  if (is_extended) begin_walk(guess);
  return is_extended;
}

// It serves to begin a walk, so among scattered bytes it is seldom worth its cost.
bool Ranges::extend_by_search(engine::Span bytes) {
  if (++searches_since_walk_ > kWalks && searches_since_walk_ % kMissesPerSearch) return false;
  const auto starts_earlier = [&](const engine::Span& span) { return span.start <= bytes.start; };
  const size_t count =
      std::partition_point(spans_.begin(), spans_.begin() + tidy_count_, starts_earlier) -
      spans_.begin();
  if (count == 0 || !extend_at(count - 1, bytes)) return false;
  begin_walk(count - 1);
  return true;
}

void Ranges::remove(engine::Span bytes) {
  tidy();
  if (!first_in(bytes)) return;
  Vector<engine::Span> kept;
  for (const engine::Span& span : spans_) {
    char* const head_end = span.end() < bytes.start ? span.end() : bytes.start;
    char* const tail_start = span.start > bytes.end() ? span.start : bytes.end();
    if (span.start < head_end) kept.push_back({span.start, size_t(head_end - span.start)});
    if (tail_start < span.end()) kept.push_back({tail_start, size_t(span.end() - tail_start)});
  }
  spans_.swap(kept);
  tidy_count_ = spans_.size();
}

void Ranges::tidy() {
  if (!std::exchange(may_overlap_, false) && tidy_count_ == spans_.size()) return;
  qsort(spans_.data(), spans_.size(), sizeof(engine::Span), [](const void* a, const void* b) {
    const char *first = static_cast<const engine::Span*>(a)->start,
               *second = static_cast<const engine::Span*>(b)->start;
    return (first > second) - (first < second);
  });
  tidy_count_ = 0;
  for (const engine::Span& span : spans_) {
    if (tidy_count_ == 0 || !extend(spans_[tidy_count_ - 1], span)) spans_[tidy_count_++] = span;
  }
  spans_.resize(tidy_count_);
}

const char* Ranges::first_in(engine::Span bytes) const {
  size_t low = 0;
  for (size_t high = spans_.size(); low < high;) {
    const size_t middle = (low + high) / 2;
    if (spans_[middle].end() <= bytes.start) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == spans_.size() || spans_[low].start >= bytes.end()) return nullptr;
  return spans_[low].start > bytes.start ? spans_[low].start : bytes.start;
}

const char* Ranges::first_in(const Ranges& other) const {
  if (other.spans_.size() > spans_.size()) return other.first_in(*this);
  for (const engine::Span& span : other.spans_) {
    if (const char* common = first_in(span)) return common;
  }
  return nullptr;
}

bool Ranges::operator==(const Ranges& other) const {
  return spans_.size() == other.spans_.size() &&
         (spans_.empty() ||
          memcmp(spans_.data(), other.spans_.data(), spans_.size() * sizeof spans_[0]) == 0);
}

}  // namespace nvcc_plugin::checks
