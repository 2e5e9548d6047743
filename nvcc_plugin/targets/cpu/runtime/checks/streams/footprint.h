// The bytes that one command has read and written.
#pragma once

#include "checks/sanitize/tracked.h"
#include "ranges.h"

namespace nvcc_plugin::checks {

enum class Use : uint8_t { write, atomic, read };
constexpr Use kUses[] = {Use::write, Use::atomic, Use::read};

inline bool conflict(Use a, Use b) { return a != b || a == Use::write; }

class Footprint {
 public:
  void add(const Tracked& memory, engine::Span bytes, Use use) {
    // The rest of an array's last page goes with its last byte.
    if (memory.watchable.size && bytes.end() == memory.span.end()) {
      bytes.size = memory.watchable.end() - bytes.start;
    }
    Ranges& ranges = (memory.watchable.size ? within_reach_ : beyond_reach_)[int(use)];
    if (use == Use::read && !is_sanitizing && ranges.spans().size() >= kMostRangesRead) return;
    ranges.add(bytes);
  }

  void remove(const Tracked& memory) {
    for (Ranges& ranges : beyond_reach_) ranges.remove(memory.span);
    if (!memory.watchable.size) return;
    for (Ranges& ranges : within_reach_) ranges.remove(memory.watchable);
  }

  // Call it before any of the questions below.
  void tidy() {
    for (Ranges& ranges : within_reach_) ranges.tidy();
    for (Ranges& ranges : beyond_reach_) ranges.tidy();
  }

  // The first of these bytes that it uses in this way, or null.
  const char* first_in(engine::Span bytes, Use use) const {
    const char* const found = within_reach_[int(use)].first_in(bytes);
    return found ? found : beyond_reach_[int(use)].first_in(bytes);
  }

  const char* first_in(const Footprint& other, Use other_use, Use use) const {
    const char* const found = within_reach_[int(use)].first_in(other.within_reach_[int(other_use)]);
    return found ? found : beyond_reach_[int(use)].first_in(other.beyond_reach_[int(other_use)]);
  }

  const Ranges& within_reach(Use use) const { return within_reach_[int(use)]; }

  // Those among which this array's are, in any order.
  const Ranges& ranges_near(const Tracked& memory, Use use) const {
    return (memory.watchable.size ? within_reach_ : beyond_reach_)[int(use)];
  }

  bool is_empty() const { return *this == Footprint(); }

  bool operator==(const Footprint& other) const {
    for (const Use use : kUses) {
      if (!(within_reach_[int(use)] == other.within_reach_[int(use)])) return false;
      if (!(beyond_reach_[int(use)] == other.beyond_reach_[int(use)])) return false;
    }
    return true;
  }

  // Two kernels that both use fences, flags or locks may be ordering their accesses themselves.
  bool has_handshake = false;

 private:
  // With no flag. Sorting the reads of a random gather would cost as much as checking them.
  static constexpr size_t kMostRangesRead = 1 << 18;

  // By whether host code can use them too.
  Ranges within_reach_[3];
  Ranges beyond_reach_[3];
};

}  // namespace nvcc_plugin::checks
