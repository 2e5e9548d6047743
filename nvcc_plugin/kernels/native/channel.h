// How server.cpp gets its requests and returns its answers. kernels/child/ring_buffer.py is the
// other end.
//
// The program ends quietly when the other end has closed.
#pragma once

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

namespace nvcc_plugin {
namespace glue {

class Channel {
 public:
  // Takes over standard input, so that the user's code cannot read a request. With no ring buffer,
  // that is a file to replay.
  explicit Channel(const char* ring_buffer) {
    const int channel = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    requests_ = fdopen(channel, "r");
    if (!ring_buffer) return;
    replies_ = fdopen(channel, "w");
    static char unsent[32 << 10];  // So that a small answer goes in one piece.
    setvbuf(replies_, unsent, _IOFBF, sizeof unsent);
    const int file = open(ring_buffer, O_RDWR);
    void* slots = mmap(nullptr, kSlots * kSlotBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (slots == MAP_FAILED) {
      perror("The worker cannot share memory with Python");
      exit(1);
    }
    slots_ = static_cast<char*>(slots);
    close(file);
  }

  bool is_replay() const { return !replies_; }

  void receive(void* start, size_t bytes) {
    if (fread(start, 1, bytes, requests_) != bytes) exit(0);
  }

  void send(const void* start, size_t bytes) {
    if (fwrite(start, 1, bytes, replies_) != bytes) exit(0);
  }

  void flush() { fflush(replies_); }

  // Calls take(offset, piece, bytes) for each piece.
  template <class Take>
  void receive_array(size_t total, Take take) {
    const bool uses_slots = total > kSlotBytes && !is_replay();
    for (size_t done = 0; done < total; done += kSlotBytes) {
      const size_t bytes = piece_bytes(done, total);
      if (uses_slots) {
        await_signal();
        take(done, slot_for(done), bytes);
        send_signal();
      } else {
        receive(stage(), bytes);
        take(done, stage(), bytes);
      }
    }
  }

  // Calls fill(offset, piece, bytes) for each piece.
  template <class Fill>
  void send_array(size_t total, Fill fill) {
    if (total <= kSlotBytes) {
      if (total) fill(0, stage(), total);
      return send(stage(), total);
    }
    size_t in_use = 0;
    for (size_t done = 0; done < total; done += kSlotBytes) {
      if (in_use == kSlots) {
        await_signal();
        --in_use;
      }
      fill(done, slot_for(done), piece_bytes(done, total));
      send_signal();
      ++in_use;
    }
    for (; in_use > 0; --in_use) await_signal();
  }

 private:
  // Larger than the copies whose every byte the checks flag as written, which would cost the most.
  static constexpr size_t kSlotBytes = 2 << 20;
  static constexpr size_t kSlots = 4;

  static size_t piece_bytes(size_t done, size_t total) {
    return total - done < kSlotBytes ? total - done : kSlotBytes;
  }

  static char* stage() {
    static char bytes[kSlotBytes];
    return bytes;
  }

  char* slot_for(size_t offset) const { return slots_ + offset % (kSlots * kSlotBytes); }

  void send_signal() {
    send("", 1);
    flush();
  }

  void await_signal() {
    char signal;
    receive(&signal, 1);
  }

  FILE* requests_;
  FILE* replies_ = nullptr;
  char* slots_ = nullptr;
};

}  // namespace glue
}  // namespace nvcc_plugin
