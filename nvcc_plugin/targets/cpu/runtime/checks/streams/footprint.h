// The bytes that one command has read and written.
#pragma once

#include "checks/sanitize/tracked.h"
#include "ranges.h"

namespace nvcc_plugin::checks {

enum class Use { write, atomic, read };
constexpr Use kUses[] = {Use::write, Use::atomic, Use::read};

inline bool conflict(Use a, Use b) { return a != b || a == Use::write; }

class Footprint {
 public:
  void add(const Tracked& memory, engine::Span bytes, Use use) {
    used_[int(use)].add(bytes);
    if (memory.watchable.size) add_within_reach(memory, bytes, use);
  }

  void remove(const Tracked& memory) {
    for (Ranges& ranges : used_) ranges.remove(memory.span);
    if (memory.watchable.size) hide_from_host();
  }

  void hide_from_host() { written_within_reach = read_within_reach = {}; }

  bool is_within_reach() const {
    return !written_within_reach.spans().empty() || !read_within_reach.spans().empty();
  }

  void tidy() {
    for (Ranges& ranges : used_) ranges.tidy();
    written_within_reach.tidy();
    read_within_reach.tidy();
  }

  const Ranges& operator[](Use use) const { return used_[int(use)]; }

  bool is_empty() const {
    return used_[0].spans().empty() && used_[1].spans().empty() && used_[2].spans().empty();
  }

  bool operator==(const Footprint& other) const {
    return used_[0] == other.used_[0] && used_[1] == other.used_[1] && used_[2] == other.used_[2];
  }

  // Of those that host code can reach too.
  Ranges written_within_reach;
  Ranges read_within_reach;

  // Two kernels that both use fences, flags or locks may be ordering their accesses themselves.
  bool has_handshake = false;

 private:
  // The rest of an array's last page goes with its last byte.
  void add_within_reach(const Tracked& memory, engine::Span bytes, Use use) {
    if (bytes.end() == memory.span.end()) bytes.size = memory.watchable.end() - bytes.start;
    (use == Use::read ? read_within_reach : written_within_reach).add(bytes);
  }

  Ranges used_[3];
};

}  // namespace nvcc_plugin::checks
