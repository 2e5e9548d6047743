// Recognises marking, as in a breadth-first search: a statement that writes only where its thread
// has just tested, and always the same value. A read that races with it sees the mark or does not.
#pragma once

#include "tracked.h"

namespace nvcc_plugin::checks::marks {

void begin_block();
void begin_thread();
void note_read(size_t thread, const char* address);

// Whether the running thread has read `address`, and has branched since it last did.
bool has_tested(unsigned thread, const char* address);

// Call once the write has been made.
void note_write(const Tracked& memory, const char* address, size_t size, const Stamp& stamp,
                bool was_tested);

// Whether this site's writes are known to be no marks, so that note_write() has nothing to learn.
bool is_ruled_out(Site site);

// Whether every write so far at the site of this one was a mark.
bool is_mark(const Stamp& write);

}  // namespace nvcc_plugin::checks::marks
