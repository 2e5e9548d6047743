// Reports what the checks find. diagnosis/findings.py puts it into words.
#pragma once

#include <nvcc_plugin/engine/device.h>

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

// What some problems' messages need besides.
struct Details {
  const char* type = nullptr;
  const char* value = nullptr;
  long long limit = 0;
  unsigned column = 0;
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
  const Details* details = nullptr;
  long long arose_after = -1;  // For one that is reported late: latest_finding() at its cause.
};

// Writes the first of each kind at once, in case the program crashes, and counts the rest.
// Returns the number by which it is known.
long long report_finding(const Finding& finding);

// The number of the newest, or 0.
long long latest_finding();

// For one that was reported in case of a crash, and that later events have disproved.
void withdraw_finding(long long id);

// With no flag the kernel ends, as on a GPU. --sanitize goes on, to find more.
void report_fault(Finding finding, engine::Status status, const char* detail);

// Something that the running thread of a checked block does at `code`.
Event event_at(uintptr_t code, bool is_write = false);

// What is met again after this is a new finding.
void write_finding_counts();

}  // namespace nvcc_plugin::checks
