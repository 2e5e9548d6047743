// CUDA's rules for what comes after what, and how much of it the host has waited for.
#pragma once

#include "containers/map.h"
#include "frontier.h"

namespace nvcc_plugin::engine {

constexpr StreamId kLegacyStream = 1;

struct Stream {
  StreamId id = kLegacyStream;
  bool is_blocking = true;  // It and the legacy default stream wait for each other.
};

// Each branch of a graph runs in a stream of its own, numbered after the stream of the launch.
constexpr unsigned kBranches = 128;
constexpr unsigned kBranchShift = 40;  // No other stream's number has these bits.

inline Stream branch_of(Stream stream, size_t index) {
  return {stream.id | (index % kBranches + 1) << kBranchShift, false};
}

inline StreamId without_branch(StreamId id) {
  return id & ~(StreamId{2 * kBranches - 1} << kBranchShift);
}

// Not safe for threads: the queue holds the lock. What one host thread awaits counts for them all.
class StreamOrder {
 public:
  // What the stream's next command comes after, less what the host has awaited.
  Frontier before_next(Stream stream) const;

  // Makes the stream's later commands come after these.
  void make_wait(Stream stream, const Frontier& commands);

  // Gives a new command its place, and fills in what it comes after.
  Position append(Stream stream, Frontier& after);

  // Whether the stream has been given anything that the host has not awaited.
  bool is_busy(Stream stream) const;

  Frontier everything() const;
  void note_awaited(const Frontier& commands);
  bool is_awaited(Position command) const;
  bool is_awaited(const Frontier& commands) const;
  Frontier unawaited(const Frontier& commands) const;

  // After forget_awaited(), a command that was awaited may count as pending again.
  bool remembers_many_streams() const {
    return awaited_.latest().size() > 2 * kBranches + tails_.size() / 2;
  }
  void forget_awaited();

 private:
  struct Tail {
    Frontier commands;
    bool is_blocking = true;
  };

  void add_unawaited(Frontier& to, const Frontier& commands) const;

  Map<StreamId, Tail> tails_;  // Of the streams that are busy, and a few that were.
  unsigned long long issued_ = 0;
  unsigned long long all_awaited_until_ = 0;
  Frontier awaited_;
};

}  // namespace nvcc_plugin::engine
