// Reports what the checks find. diagnosis/findings.py puts it into words.
#pragma once

#include "tracked.h"

namespace nvcc_plugin::checks {

struct Event {
  Stamp stamp = {};
  bool is_write = false;
};

// A command of a stream.
struct Issued {
  const char* name = nullptr;
  bool is_kernel = false;
  bool is_in_default_stream = false;
  Site site = 0;
};

struct Finding {
  const char* problem = nullptr;
  Event event;
  Event other = {};  // The earlier of two. Its time is 0 if there is none.
  const Tracked* memory = nullptr;
  const char* address = nullptr;
  size_t size = 0;
  bool is_fault = false;          // A GPU is sure to fault here.
  const Issued* works = nullptr;  // The later and the earlier of two commands.
};

// Writes the first of each kind at once, in case the program crashes, and counts the rest.
void report_finding(const Finding& finding);

// What is met again after this is a new finding.
void write_finding_counts();

}  // namespace nvcc_plugin::checks
