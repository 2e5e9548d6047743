#include "output.h"

#include <nvcc_plugin/engine/library.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "block.h"
#include "containers/map.h"
#include "containers/vector.h"
#include "grid.h"
#include "observer.h"

namespace nvcc_plugin::engine {

__thread bool has_block_output;

namespace {

// Past this a GPU would drop the oldest output. Here it is printed early instead.
constexpr size_t kHeldOutputBytes = 1 << 20;

using Text = Vector<char>;

// Shuffled warps print in their usual order: by the barriers that they have passed, then by number.
struct BlockText {
  Map<std::pair<unsigned, unsigned>, Text> parts;
  size_t size = 0;
};

__thread BlockText* block_text;
bool has_held_output;

class HeldOutput {
 public:
  HeldOutput() { atexit(flush_output); }

  void add(unsigned long long block, const Text& text) {
    Lock lock(mutex_);
    append(by_block_[block], text);
    __atomic_store_n(&has_held_output, true, __ATOMIC_RELAXED);
    if ((size_ += text.size()) > kHeldOutputBytes) print();
  }

  void end_grid() {
    Lock lock(mutex_);
    put_in_order();
  }

  void flush() {
    Lock lock(mutex_);
    print();
    __atomic_store_n(&has_held_output, false, __ATOMIC_RELAXED);
  }

 private:
  static void append(Text& to, const Text& text) { to.append(text.begin(), text.end()); }

  void put_in_order() {
    for (const auto& entry : by_block_) append(ordered_, entry.second);
    by_block_.clear();
  }

  void print() {
    put_in_order();
    fwrite(ordered_.data(), 1, ordered_.size(), stdout);
    fflush(stdout);
    ordered_.clear();
    size_ = 0;
  }

  Mutex mutex_;
  Map<unsigned long long, Text> by_block_;
  Text ordered_;
  size_t size_ = 0;
};

void append_formatted(Text& text, const char* format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const int length = vsnprintf(nullptr, 0, format, arguments);
  if (length > 0) {
    const size_t start = text.size();
    text.resize(start + length + 1);
    vsnprintf(&text[start], length + 1, format, again);
    text.pop_back();
  }
  va_end(again);
}

int count_conversions(const char* format) {
  int count = 0;
  for (; (format = strchr(format, '%')) && format[1]; format += 2) count += format[1] != '%';
  return count;
}

void announce_strings(const char* format, va_list given, uintptr_t code) {
  va_list arguments;
  va_copy(arguments, given);
  block_observer->prints_string(format, code);
  while ((format = strchr(format, '%'))) {
    bool is_long = false;
    for (++format; *format && strchr("-+ #0123456789.*hlzjt", *format); ++format) {
      if (*format == '*') (void)va_arg(arguments, int);
      is_long |= strchr("lzjt", *format) != nullptr;
    }
    const char conversion = *format++;
    if (!conversion || !strchr("%spcdiouxXeEfFgGaA", conversion)) break;
    if (conversion == 's') {
      block_observer->prints_string(va_arg(arguments, const char*), code);
    } else if (strchr("eEfFgGaA", conversion)) {
      (void)va_arg(arguments, double);
    } else if (is_long || conversion == 'p') {
      (void)va_arg(arguments, long long);
    } else if (conversion != '%') {
      (void)va_arg(arguments, int);
    }
  }
  va_end(arguments);
}

}  // namespace

void end_block_output() {
  const auto row = blockIdx.y + 1ULL * gridDim.y * blockIdx.z;
  for (const auto& [when, text] : block_text->parts) {
    singleton<HeldOutput>().add(blockIdx.x + gridDim.x * row, text);
  }
  delete std::exchange(block_text, nullptr);
  has_block_output = false;
}

void end_grid_output() {
  if (__atomic_load_n(&has_held_output, __ATOMIC_RELAXED)) singleton<HeldOutput>().end_grid();
}

void flush_output() {
  if (__atomic_load_n(&has_held_output, __ATOMIC_RELAXED)) singleton<HeldOutput>().flush();
}

int device_printf(unsigned line, const char* format, ...) {
  if (!format) return -1;
  va_list arguments;
  va_start(arguments, format);
  int result;
  if (on_device()) {
    // A warp's lanes print one statement before any prints the next.
    current_block->converge(line);
    const auto code = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
    if (block_observer) announce_strings(format, arguments, code);
    if (!std::exchange(has_block_output, true)) block_text = new BlockText;
    const unsigned warp = current_block->grid().shuffle() ? thread_rank() / kLanes : 0;
    Text& text = block_text->parts[{current_block->barriers_passed, warp}];
    block_text->size -= text.size();
    append_formatted(text, format, arguments);
    if ((block_text->size += text.size()) > kHeldOutputBytes) end_block_output();
    result = count_conversions(format);  // CUDA's printf returns the number of its arguments.
    if (observer) observer->printed(result, code);
  } else {
    result = vprintf(format, arguments);
  }
  va_end(arguments);
  return result;
}

}  // namespace nvcc_plugin::engine
