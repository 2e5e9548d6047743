#include "spins.h"

#include "host_code.h"
#include "per_thread.h"

namespace nvcc_plugin::checks::spins {
namespace {

// Looking costs a pass over the thread's stack, so it is done for a few reads in a long while.
constexpr unsigned kReadsBetweenLooks = 512;
constexpr unsigned kReadsInLook = 8;

struct Reading {
  unsigned reads_in_a_row;
  bool has_polled;
  uintptr_t landmark_code;
  uint64_t landmark;
};

// Its frame must hold nothing that changes from call to call.
__attribute__((noinline)) uint64_t fingerprint_of_caller() {
  __builtin_unwind_init();  // Puts the thread's registers on the stack, above `marker`.
  void* marker = nullptr;
  return engine::current_block->fingerprint_of_thread(&marker);
}

bool is_time_to_look(uintptr_t code) {
  Reading& own = rare_state_of<Reading>();
  if (__builtin_expect(++own.reads_in_a_row < kReadsBetweenLooks, true)) return false;
  const unsigned phase = own.reads_in_a_row % kReadsBetweenLooks;
  if (phase > kReadsInLook) return false;
  // What it calls through a pointer may make progress unobserved.
  if (host_code::has_called_through_pointer()) return false;
  if (phase == 0) own.landmark_code = code, own.landmark = 0;
  return code == own.landmark_code;
}

__attribute__((noinline)) uint64_t hash_of_value(const char* address, size_t size) {
  uint64_t hash = 0;
  for (size_t byte = 0; byte < size; ++byte) hash = hash * 257 + address[byte];
  return hash;
}

__attribute__((noinline)) bool is_at_landmark(const char* address, size_t size) {
  const uint64_t fingerprint = fingerprint_of_caller() ^ hash_of_value(address, size);
  return std::exchange(rare_state_of<Reading>().landmark, fingerprint) == fingerprint;
}

}  // namespace

void SpinCheck::block_began() { ready_rare_states<Reading>(); }
void note_progress() { state_of<Reading>().reads_in_a_row = 0; }
void SpinCheck::polled() { rare_state_of<Reading>() = {0, true, 0, 0}; }
bool has_polled() { return state_of<Reading>().has_polled; }

bool is_spinning(const Access& read) {
  return is_time_to_look(read.code) && is_at_landmark(read.address, read.size);
}

}  // namespace nvcc_plugin::checks::spins
