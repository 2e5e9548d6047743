// Takes the place of main, and makes the calls that arrive on standard input.
//
// From a socket it serves Python until that closes, and answers on the same socket. From a file it
// replays one call, for a tool to watch. kernels/child/messages.py writes the requests. A call that
// fails is the last: the program then ends as any other does, and is judged by its events.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../../targets/native/state.h"
#include "channel.h"
#include "digest.h"
#include "nvcc_plugin_entry.h"

#ifdef __NVCC_PLUGIN_CPU__
#include <nvcc_plugin/libraries/calls.h>
#else
namespace nvcc_plugin {
namespace calls {
static bool begin_call() { return true; }
static void name_array(const void*, const char*) {}
static void end_call() {}
}  // namespace calls
}  // namespace nvcc_plugin
#endif

namespace nvcc_plugin {
namespace glue {
namespace {

constexpr Word kNone = ~Word{0};
constexpr size_t kArgumentAlignment = 256;

struct Header {
  Word entry;
  Word grid[3], block[3], shared_bytes;
  Word buffer_count, argument_count, pointer_count, output_count, argument_bytes, result_bytes;
};

// A watched buffer has only const pointers. It goes back if a cast let the call change it. A
// variable that is not sent goes back if Python lacks its value.
enum Way : Word { not_sent, sent, watched };

struct Buffer {
  Word bytes;
  Word lead_bytes;  // Left free before it, to keep the alignment of arrays that share it.
  Word variable;    // The entry whose memory it is, or kNone for a new allocation.
  Way way;
  char name[64];
};

struct Pointer {
  Word position;  // Among the arguments' bytes.
  Word buffer, offset;
};

struct Output {
  Word buffer, offset, bytes;
};

enum Outcome : Word { done, cuda_error, too_much_shared_memory, buffer_freed };

struct Reply {
  Outcome outcome;
  Word figure;         // Nanoseconds, the limit on shared memory, or the buffer's number.
  Word is_worn_out;    // The checks' clock is about to run out, so a new process should take over.
  Word changed_count;  // The numbers of so many watched buffers follow.
};

template <class Item>
class Items {
 public:
  explicit Items(size_t count) : count_(count) {
    const size_t blocks = count * sizeof(Item) / kArgumentAlignment + 1;
    first_ = static_cast<Item*>(aligned_alloc(kArgumentAlignment, blocks * kArgumentAlignment));
  }
  Items(const Items&) = delete;
  ~Items() { free(first_); }

  Item* begin() const { return first_; }
  Item* end() const { return first_ + count_; }
  Item& operator[](size_t index) const { return first_[index]; }

 private:
  Item* first_;
  size_t count_;
};

Channel* channel;

template <class Item>
void receive(Items<Item>& items) {
  channel->receive(items.begin(), (items.end() - items.begin()) * sizeof(Item));
}

// A replay goes on, to meet the failure in CUDA's own words.
void refuse(Outcome outcome, Word figure) {
  if (channel->is_replay()) return;
  const Reply reply = {outcome, figure, false, 0};
  channel->send(&reply, sizeof reply);
  exit(0);
}

void end_on(cudaError_t error) {
  if (error == cudaSuccess) return;
  refuse(cuda_error, 0);
  exit(0);
}

// The digest of the value that Python has of a variable.
Digest& known_value(Word variable) {
  static Digest* digests;
  static Word count;
  if (variable >= count) {
    digests = static_cast<Digest*>(realloc(digests, (variable + 1) * sizeof(Digest)));
    while (count <= variable) digests[count++] = {};
  }
  return digests[variable];
}

char* place(const Buffer& buffer, Digest& digest) {
  Entry memory = {};
  if (buffer.variable != kNone) {
    find_entry(buffer.variable, &memory);
  } else {
    end_on(cudaMalloc(&memory.address, buffer.lead_bytes + buffer.bytes));
    calls::name_array(memory.address, buffer.name);
  }
  char* const start = static_cast<char*>(memory.address) + buffer.lead_bytes;
  if (buffer.way == not_sent) return start;
  channel->receive_array(buffer.bytes, [&](size_t offset, const char* piece, size_t bytes) {
    end_on(cudaMemcpy(start + offset, piece, bytes, cudaMemcpyHostToDevice));
    if (buffer.way == watched || buffer.variable != kNone) digest.add(piece, bytes);
  });
  if (buffer.variable != kNone) known_value(buffer.variable) = digest;
  return start;
}

// A variable is ordinary memory on the CPU target, and only there is one watched.
bool has_changed(const char* start, const Buffer& variable) {
  Digest now, &known = known_value(variable.variable);
  now.add(start, variable.bytes);
  const bool differs = now != known;
  known = now;
  return differs;
}

bool has_changed(const char* start, size_t total, const Digest& before) {
  static char piece[Digest::kPieceBytes];
  Digest now;
  for (size_t done = 0; done < total; done += sizeof piece) {
    const size_t bytes = total - done < sizeof piece ? total - done : sizeof piece;
    cudaMemcpy(piece, start + done, bytes, cudaMemcpyDeviceToHost);
    now.add(piece, bytes);
  }
  return now != before;
}

void send_from_device(const char* start, size_t total) {
  channel->send_array(total, [start](size_t offset, char* piece, size_t bytes) {
    cudaMemcpy(piece, start + offset, bytes, cudaMemcpyDeviceToHost);
  });
}

Word nanoseconds_now() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void launch(const Header& header, const void* kernel, void** arguments) {
  if (header.shared_bytes &&
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                           int(header.shared_bytes)) != cudaSuccess) {
    int limit = 0;
    cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
    refuse(too_much_shared_memory, limit);
  }
  const dim3 grid(header.grid[0], header.grid[1], header.grid[2]);
  const dim3 block(header.block[0], header.block[1], header.block[2]);
  end_on(cudaLaunchKernel(kernel, grid, block, arguments, header.shared_bytes, nullptr));
}

// Whether it was a host function.
bool call(const Header& header, void** arguments, void* result) {
  Entry entry = {};
  find_entry(header.entry, &entry);
  if (entry.call_host_function) {
    entry.call_host_function(entry.address, arguments, result);
  } else {
    launch(header, entry.address, arguments);
  }
  end_on(cudaDeviceSynchronize());
  return entry.call_host_function;
}

void refuse_if_freed(const Items<Buffer>& buffers, const Items<char*>& starts) {
  for (const Buffer& buffer : buffers) {
    const size_t number = &buffer - buffers.begin();
    if (buffer.variable != kNone || !buffer.bytes) continue;
    cudaPointerAttributes memory = {};
    cudaPointerGetAttributes(&memory, starts[number]);
    if (memory.type != cudaMemoryTypeDevice) refuse(buffer_freed, number);
  }
}

void forget_last_call() {
  {
    events::TableLock lock;
    events::forget_failures();
    events::forget_tallies();
  }
  cudaGetLastError();
}

void serve(const Header& header) {
  Items<Buffer> buffers(header.buffer_count);
  Items<Word> positions(header.argument_count);
  Items<Pointer> pointers(header.pointer_count);
  Items<Output> outputs(header.output_count);
  Items<char> values(header.argument_bytes), result(header.result_bytes);
  receive(buffers);
  receive(positions);
  receive(pointers);
  receive(outputs);
  receive(values);

  forget_last_call();
  const bool is_fresh = calls::begin_call();
  Items<char*> starts(header.buffer_count);
  Items<Digest> digests(header.buffer_count);
  for (size_t i = 0; i < header.buffer_count; ++i) starts[i] = place(buffers[i], digests[i] = {});
  Items<void*> addresses(header.argument_count);
  for (size_t i = 0; i < header.argument_count; ++i) addresses[i] = &values[positions[i]];
  for (const Pointer& each : pointers) {
    const char* const address = starts[each.buffer] + each.offset;
    memcpy(&values[each.position], &address, sizeof address);
  }

  const Word began = nanoseconds_now();
  const bool may_free = header.entry != kNone && call(header, addresses.begin(), result.begin());
  Reply reply = {done, nanoseconds_now() - began, !is_fresh, 0};
  if (may_free) refuse_if_freed(buffers, starts);
  if (!channel->is_replay()) {
    calls::end_call();
    fflush(stdout);
    Items<Word> changed(header.buffer_count);
    for (size_t i = 0; i < header.buffer_count; ++i) {
      const Buffer& buffer = buffers[i];
      if ((buffer.way == watched && has_changed(starts[i], buffer.bytes, digests[i])) ||
          (buffer.way == not_sent && has_changed(starts[i], buffer))) {
        changed[reply.changed_count++] = i;
      }
    }
    channel->send(&reply, sizeof reply);
    channel->send(changed.begin(), reply.changed_count * sizeof(Word));
    channel->send(result.begin(), header.result_bytes);
    for (const Output& each : outputs) {
      send_from_device(starts[each.buffer] + each.offset, each.bytes);
    }
    for (size_t i = 0; i < reply.changed_count; ++i) {
      send_from_device(starts[changed[i]], buffers[changed[i]].bytes);
    }
    channel->flush();
  }
  for (size_t i = 0; i < header.buffer_count; ++i) {
    if (buffers[i].variable == kNone) cudaFree(starts[i] - buffers[i].lead_bytes);
  }
}

}  // namespace
}  // namespace glue
}  // namespace nvcc_plugin

extern "C" int __wrap_main(int count, char** arguments) {
  using namespace nvcc_plugin::glue;
  channel = new Channel(count > 1 ? arguments[1] : nullptr);
  while (true) {
    Header header;
    channel->receive(&header, sizeof header);
    serve(header);
  }
}
