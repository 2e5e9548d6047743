#include "locks.h"

#include <string.h>

#include "containers/map.h"
#include "engine/block.h"

namespace nvcc_plugin::checks::locks {
namespace {

struct Change {
  uint64_t before;
  Stamp stamp;
};

// The latest swap that changed each address, and so may have taken a lock.
struct Taken : Map<const char*, Change> {};

struct Write {
  const char* address;
  size_t size;
  Change change;
  order::Release release;
  const Change* taken;  // Null unless the writer comes after whoever took the lock.
};

__thread Write pending;

uint64_t value_at(const char* address, size_t size) {
  uint64_t value = 0;
  memcpy(&value, address, size < sizeof value ? size : sizeof value);
  return value;
}

}  // namespace

void note_write(const char* address, size_t size, const Stamp& now) {
  const Taken& all = engine::singleton<Taken>();
  const auto found = all.find(address);
  const bool is_holder = found != all.end() && found->second.stamp.block == now.block &&
                         order::precedes(found->second.stamp, now);
  pending = {address,
             size,
             {value_at(address, size), now},
             order::prepare_release(),
             is_holder ? &found->second : nullptr};
}

bool has_pending_write() { return pending.address; }

__attribute__((noinline)) void judge_pending_write() {
  const char* const address = std::exchange(pending.address, nullptr);
  const uint64_t after = value_at(address, pending.size);
  if (after == pending.change.before) return;
  if (pending.taken && after == pending.taken->before) {
    order::release(address, pending.release);
    engine::singleton<Taken>().erase(address);
  } else if (pending.change.stamp.manner == Manner::swap) {
    engine::singleton<Taken>()[address] = pending.change;
  }
}

void forget() { engine::singleton<Taken>().clear(); }

}  // namespace nvcc_plugin::checks::locks
