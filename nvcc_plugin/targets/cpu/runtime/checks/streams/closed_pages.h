// Makes host code trap in pages of managed and pinned memory that pending commands use.
//
// A page is closed only if every byte of it is pending. No correct program may use such a page, so
// none can tell.
#pragma once

#include "ranges.h"

namespace nvcc_plugin::checks {

// Not safe for threads. With no flag it stops closing pages once that has cost a few milliseconds.
class ClosedPages {
 public:
  bool can_close() const;

  // Any access to a page within `written` traps, and a write to one within `used`. Both must be
  // tidy.
  void close(const Ranges& written, const Ranges& used);
  void open_all();
  bool open(engine::Span bytes);

  bool overlaps(engine::Span bytes) const {
    return written_.first_in(bytes) || used_.first_in(bytes);
  }

  // `context` is the signal handler's.
  bool was_write(void* address, void* context) const;

 private:
  void protect(engine::Span pages, int protection);

  Ranges written_;
  Ranges used_;
  unsigned long long cost_ = 0;
};

}  // namespace nvcc_plugin::checks
