// Follows failed launches and calls until they are fetched, and reports faults.
#include <stdio.h>

#include "events.h"
#include "state.h"

namespace nvcc_plugin {
namespace events {
namespace {

constexpr size_t kMaxFailures = 256;

// Once the table holds this many, a known failure in a new place counts as a repeat.
constexpr size_t kMaxPlaces = kMaxFailures / 4;

struct Failure {
  const char* subject;
  size_t place;
  bool is_launch;
  Error error;
  bool fetched;
  int reports;
};

Failure failures[kMaxFailures];
size_t failure_count;
bool has_faulted;

Failure* repeated_failure(const char* subject, size_t place, int code) {
  Failure* elsewhere = nullptr;
  for (size_t i = 0; i < failure_count; ++i) {
    Failure& known = failures[i];
    if (known.subject != subject || known.error.code != code) continue;
    if (known.place == place) return &known;
    elsewhere = &known;
  }
  return failure_count >= kMaxPlaces ? elsewhere : nullptr;
}

// Remembers a failure until it is fetched. Returns its index the first time, and otherwise -1.
int remember_failure(const char* subject, size_t place, bool is_launch, const Error& error) {
  if (Failure* known = repeated_failure(subject, place, error.code)) {
    known->fetched = false;
    return -1;
  }
  // Failed calls leave half of the table to launches, which matter more.
  if (failure_count >= (is_launch ? kMaxFailures : kMaxFailures / 2)) return -1;
  failures[failure_count] = {subject, place, is_launch, error, false, 0};
  return static_cast<int>(failure_count++);
}

}  // namespace

void forget_failures() { failure_count = 0; }

void launch_failed(const Launch& launch, const Error& error, const char* detail) {
  TableLock lock;
  const int id = remember_failure(launch.kernel, 0, true, error);
  if (id < 0) return;
  launch_record("launch_failed", launch)
      .integer("id", id)
      .integer("shared", static_cast<long long>(launch.dynamic_shared_bytes))
      .error(error)
      .text("detail", detail)
      .write();
}

void call_failed(const char* call, const Error& error, const char* detail, bool is_on_host) {
  TableLock lock;
  const int id = remember_failure(call, is_on_host ? hash_of_callers() : 0, false, error);
  if (id < 0) return;
  Record record("call_failed");
  if (is_on_host) add_callers(record, "callers");
  record.integer("id", id).text("call", call).error(error).text("detail", detail).write();
}

// A first fetch is written at once, since the program may abort next. flush() has the last word.
void fetched(int code) {
  if (code == 0) return;
  TableLock lock;
  for (size_t i = 0; i < failure_count; ++i) {
    if (failures[i].error.code != code) continue;
    failures[i].fetched = true;
    if (failures[i].reports++ == 0) {
      Record("fetched").integer("id", static_cast<long long>(i)).integer("fetched", 1).write();
    }
  }
}

// Takes no lock: a signal handler calls this.
void faulted(const Error& error, const Fault& fault) {
  if (__atomic_exchange_n(&has_faulted, true, __ATOMIC_ACQ_REL)) return;
  if (!listening()) {
    fprintf(stderr, "A kernel failed: %s (%s). %s\n", error.text, error.name,
            fault.detail ? fault.detail : "");
  }
  if (!fault.kernel) write_suspects();
  Record record("fault");
  if (fault.instruction) {
    const long long address = address_in_program(fault.instruction);
    record.integers("callers", &address, 1);
  } else if (fault.block) {
    add_callers(record, "callers");
  }
  record.error(error)
      .text("kernel", fault.kernel)
      .text("detail", fault.detail)
      .text("file", fault.file)
      .integer("line", fault.line)
      .triple("block", fault.block)
      .triple("thread", fault.thread)
      .write();
}

void write_unfetched_failures() {
  for (size_t i = 0; i < failure_count; ++i) {
    const Failure& failure = failures[i];
    if (failure.fetched) continue;
    if (failure.reports > 0) {
      Record("fetched").integer("id", static_cast<long long>(i)).integer("fetched", 0).write();
    }
    if (failure.is_launch && !listening()) {
      fprintf(stderr, "Kernel %s was not launched: %s (%s).\n", failure.subject, failure.error.text,
              failure.error.name);
    }
  }
}

}  // namespace events
}  // namespace nvcc_plugin
