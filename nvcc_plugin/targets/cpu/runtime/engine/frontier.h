// Names a set of commands: all of each stream's, up to some number. It is a vector clock.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "containers/vector.h"

namespace nvcc_plugin::engine {

using StreamId = uintptr_t;

// Commands are numbered from 1 as they are issued, whatever their stream.
struct Position {
  StreamId stream = 0;
  unsigned long long number = 0;
};

class Frontier {
 public:
  bool covers(Position command) const {
    const size_t index = index_for(command.stream);
    return holds(index, command.stream) && command.number <= latest_[index].number;
  }

  void add(Position command) {
    const size_t index = index_for(command.stream);
    if (!holds(index, command.stream)) latest_.insert(latest_.begin() + index, command);
    if (latest_[index].number < command.number) latest_[index] = command;
  }

  void add(const Frontier& other) {
    for (const Position& command : other.latest_) add(command);
  }

  void clear() { latest_.clear(); }

  // The latest command of each stream.
  const Vector<Position>& latest() const { return latest_; }

 private:
  size_t index_for(StreamId stream) const {
    size_t low = 0;
    for (size_t high = latest_.size(); low < high;) {
      const size_t middle = (low + high) / 2;
      if (latest_[middle].stream < stream) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  bool holds(size_t index, StreamId stream) const {
    return index < latest_.size() && latest_[index].stream == stream;
  }

  Vector<Position> latest_;  // Sorted by stream.
};

}  // namespace nvcc_plugin::engine
