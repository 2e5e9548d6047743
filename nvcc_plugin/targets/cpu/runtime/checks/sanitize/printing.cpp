#include "printing.h"

#include "findings.h"

namespace nvcc_plugin::checks::printing {
namespace {

constexpr unsigned kMostArguments = 32;

// The layout of a GPU's records is not documented. None can be smaller than this.
constexpr size_t kHeaderBytes = 16;
constexpr size_t kArgumentBytes = 4;

size_t bytes_used;

void warn(const char* problem, size_t size, uintptr_t code) {
  Finding finding = {problem};
  finding.event.stamp.thread = engine::thread_rank();
  finding.event.stamp.site = site_of(code);
  finding.size = size;
  report_finding(finding);
}

}  // namespace

// A GPU empties its buffer as a launch from the host begins.
void PrintfCheck::command_began(const engine::Command& command) {
  if (command.kind == engine::Command::Kind::kernel)
    __atomic_store_n(&bytes_used, 0, __ATOMIC_RELAXED);
}

void PrintfCheck::printed(unsigned arguments, uintptr_t code) {
  if (arguments > kMostArguments) warn("printf arguments", arguments, code);
  const size_t bytes = kHeaderBytes + arguments * kArgumentBytes;
  const size_t before = __atomic_fetch_add(&bytes_used, bytes, __ATOMIC_RELAXED);
  const size_t limit = engine::printf_buffer_bytes();
  if (before <= limit && before + bytes > limit) warn("printf buffer", limit, code);
}

}  // namespace nvcc_plugin::checks::printing
