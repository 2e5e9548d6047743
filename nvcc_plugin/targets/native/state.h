// What the files behind events.h share. Their tables are fixed, which keeps memory flat however
// long the program runs, and needs no constructors.
#pragma once

#include <pthread.h>

#include "events.h"

// As atexit, for cudaDeviceReset; and the launcher's rank, or -1. <notebook.h> uses both.
extern "C" void nvcc_plugin_at_reset(void (*handler)());
extern "C" long long nvcc_plugin_rank();

namespace nvcc_plugin {
namespace events {

extern pthread_mutex_t table_mutex;

class TableLock {
 public:
  TableLock() { pthread_mutex_lock(&table_mutex); }
  ~TableLock() { pthread_mutex_unlock(&table_mutex); }
};

// Whether $NVCC_PLUGIN_EVENTS names a folder, and whether each piece of work is to be listed.
bool has_folder();
bool tracing();

// Whether this is one of the runs that -t times as a whole, and whose output nobody reads.
bool repeating();

// These never allocate or lock, so a signal handler may call them.
bool has_explainer();
void keep_for_explainer(const char* record, size_t size);
void forget_kept_records();
void explain();
void write_suspects();
void write_signal(bool is_null_access);

// What the debug information calls this address.
long long address_in_program(uintptr_t code);

// False in some statically linked programs, where walking the stack would abort.
bool can_unwind();

// Adds the addresses of the calls that led here, innermost first.
Record& add_callers(Record& record, const char* key);

// Tells one chain of such calls from another.
size_t hash_of_callers();

Record launch_record(const char* event, const Launch& launch);

// Call these under a TableLock, or in a new fork.
void add_suspect(const char* kernel, Stream stream);
void forget_suspects();
void write_tallies();
void write_unfetched_failures();
void forget_tallies();
void forget_failures();

}  // namespace events
}  // namespace nvcc_plugin
