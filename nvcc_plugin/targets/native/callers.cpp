// Records where a fatal signal struck or a call failed, as addresses that the debug information
// turns into lines.
#include <unwind.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif

#include "state.h"

namespace nvcc_plugin {
namespace events {
namespace {

constexpr size_t kMostFrames = 32;

// Found at the start, since asking the loader takes a lock.
uintptr_t load_offset;
bool has_unwind_table;

__attribute__((constructor(101))) void find_program() {
#ifdef __APPLE__
  load_offset = _dyld_get_image_vmaddr_slide(0);
  has_unwind_table = true;
#else
  dl_iterate_phdr(
      [](dl_phdr_info* program, size_t, void*) {
        load_offset = program->dlpi_addr;
        for (int part = 0; part < program->dlpi_phnum; ++part) {
          if (program->dlpi_phdr[part].p_type == PT_GNU_EH_FRAME) has_unwind_table = true;
        }
        return 1;
      },
      nullptr);
#endif
}

struct Frames {
  long long addresses[kMostFrames];
  size_t count;
};

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* opaque) {
  Frames& frames = *static_cast<Frames*>(opaque);
  int was_interrupted = 0;
  const uintptr_t code = _Unwind_GetIPInfo(context, &was_interrupted);
  if (was_interrupted) frames.count = 0;  // The frames so far are the signal handler's.
  // A return address belongs to the instruction after the call, and so may to the next line.
  if (code > load_offset) {
    frames.addresses[frames.count++] =
        static_cast<long long>(code - load_offset) - !was_interrupted;
  }
  return frames.count < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

Frames callers() {
  Frames frames = {};
  if (has_unwind_table) _Unwind_Backtrace(add_frame, &frames);
  return frames;
}

}  // namespace

long long address_in_program(uintptr_t code) { return static_cast<long long>(code - load_offset); }

bool can_unwind() { return has_unwind_table; }

Record& add_callers(Record& record, const char* key) {
  const Frames frames = callers();
  return record.integers(key, frames.addresses, frames.count);
}

size_t hash_of_callers() {
  const Frames frames = callers();
  size_t hash = 0;
  for (size_t i = 0; i < frames.count; ++i) hash = hash * 1000003 + frames.addresses[i];
  return hash;
}

void write_signal(bool is_null_access) {
  if (!has_unwind_table) return;
  add_callers(Record("signal").integer("is_null_access", is_null_access), "code").write();
}

}  // namespace events
}  // namespace nvcc_plugin
