#include "image.h"

#include "containers/vector.h"

#ifdef __APPLE__
#include <dlfcn.h>
#include <mach-o/dyld.h>
#include <mach-o/getsect.h>
#else
#include <link.h>
#endif

#include "engine/block.h"
#include "state.h"

namespace nvcc_plugin::checks {

size_t thread_local_bytes;

namespace {

struct Image {
  Image();

  engine::Span code;
  engine::Span relocated_constants;
  Vector<engine::Span> constants;
};

#ifdef __APPLE__

constexpr size_t kMostThreadLocalBytes = 256 << 10;

Image::Image() {
  for (uint32_t index = 0; index < _dyld_image_count(); ++index) {
    const auto* header = reinterpret_cast<const mach_header_64*>(_dyld_get_image_header(index));
    for (const char* name : {"__TEXT", "__DATA_CONST", index ? "__DATA" : ""}) {
      unsigned long size = 0;
      uint8_t* start = getsegmentdata(header, name, &size);
      if (start) constants.push_back({reinterpret_cast<char*>(start), size});
    }
  }
  code = constants.front();
  unsigned long size = 0;
  getsegmentdata(reinterpret_cast<const mach_header_64*>(_dyld_get_image_header(0)), "__DATA",
                 &size);
  thread_local_bytes = size < kMostThreadLocalBytes ? size : kMostThreadLocalBytes;
}

#else

Image::Image() {
  dl_iterate_phdr(
      [](dl_phdr_info* file, size_t, void* opaque) {
        Image& image = *static_cast<Image*>(opaque);
        const bool is_program = !image.code.start;
        for (auto* part = file->dlpi_phdr; part != file->dlpi_phdr + file->dlpi_phnum; ++part) {
          const engine::Span span = {reinterpret_cast<char*>(file->dlpi_addr + part->p_vaddr),
                                     part->p_memsz};
          const bool is_loaded = part->p_type == PT_LOAD;
          if (is_program && part->p_type == PT_TLS) thread_local_bytes = part->p_memsz;
          if (is_program && is_loaded && part->p_flags & PF_X) image.code = span;
          if (is_program && part->p_type == PT_GNU_RELRO) image.relocated_constants = span;
          if (part->p_type == PT_GNU_RELRO ||
              (is_loaded && !(is_program && part->p_flags & PF_W))) {
            image.constants.push_back(span);
          }
        }
        return 0;
      },
      this);
}

#endif

__attribute__((constructor(102))) void read_image() {
  const Image& image = engine::singleton<Image>();
  const engine::Span code = image.code, tables = image.relocated_constants;
  char* const start = tables.size && tables.start < code.start ? tables.start : code.start;
  char* const end = tables.end() > code.end() ? tables.end() : code.end();
  code_and_tables = {start, size_t(end - start)};
}

}  // namespace

uintptr_t address_in_file(uintptr_t code) {
  const Image& image = engine::singleton<Image>();
  return image.code.contains(reinterpret_cast<void*>(code)) ? events::address_in_program(code) : 0;
}

bool is_constant_data(const void* address) {
  for (const engine::Span& span : engine::singleton<Image>().constants) {
    if (span.contains(address)) return true;
  }
  return false;
}

bool is_relocated_constant(const void* address) {
  return engine::singleton<Image>().relocated_constants.contains(address);
}

}  // namespace nvcc_plugin::checks
