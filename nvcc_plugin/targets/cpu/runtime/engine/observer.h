// How the checks and the access profile follow a run.
#pragma once

#include <nvcc_plugin/engine/kernel.h>
#include <nvcc_plugin/engine/memory.h>

#include "command.h"
#include "system.h"

namespace nvcc_plugin::engine {

class Grid;

// Calls about a block come on the OS thread that runs it, and only if that block is observed.
class Observer {
 public:
  // Whether allocations must lie far apart and stay mapped once freed, as under --sanitize.
  virtual bool checks_memory() const { return false; }

  // See checks/calls.h.
  virtual bool call_began() { return true; }
  virtual void named(const void*, const char* /*name*/) {}
  virtual void returned(Span /*elements*/, size_t /*element_bytes*/) {}
  virtual void flush() {}
  virtual void program_failed() {}
  virtual void device_ending() {}

  virtual void allocated(const Allocation&) {}
  virtual void pitched(const void*, size_t /*row_bytes*/, size_t /*pitch*/) {}
  virtual void freeing() {}  // What is about to be released still holds its values.
  virtual void released(const Allocation&) {}
  virtual void initialized(const void*, size_t) {}
  virtual void copied(const void* destination, const void*, size_t size) {
    initialized(destination, size);
  }

  // A number for the line of host code that is calling, or 0.
  virtual unsigned site_of_caller() { return 0; }
  virtual unsigned site_at(uintptr_t /*return_address*/) { return 0; }

  // The queue is locked during these three.
  virtual void command_began(const Command&) {}
  virtual void command_ended(const Command&) {}
  virtual void awaited(const Frontier&) {}

  // A copy, fill or free is about to use these bytes. Returns how many of them exist.
  virtual size_t command_uses(const Command&, Span bytes, bool /*is_write*/) { return bytes.size; }
  virtual void event_read_early() {}

  // A library's function is about to read these elements, which are open to the host.
  virtual void library_reads(const Command&, const char* /*argument*/, Span,
                             size_t /*element_bytes*/) {}
  virtual void library_misused(const char* /*problem*/, const Command&) {}
  virtual void library_misused(const char* /*problem*/, uintptr_t /*code*/) {}  // By any block.

  // From a signal handler. True if the fault or trap was the observer's own doing.
  virtual bool handles_signal(int /*signal*/, void* /*address*/, void* /*context*/) {
    return false;
  }

  // True if its blocks must take turns, until choose_runner() first passes one over.
  virtual bool grid_began(const Grid&) { return false; }
  virtual void grid_synchronized() {}
  virtual void grid_ended(const Grid&) {}

  // The code in which to observe this block, or null to leave it unobserved. Once it has been null,
  // only the blocks that Grid::is_sample() picks with this stride are offered.
  virtual RowRunner choose_runner(const Grid&, unsigned long long /*block*/) = 0;
  virtual unsigned sample_stride(const Grid&) { return 0; }

  virtual void shared_reserved(void*, size_t) {}
  virtual void printed(unsigned /*arguments*/, uintptr_t /*code*/) {}  // By any block.
  virtual void prints_string(const char*, uintptr_t /*code*/) {}
  virtual void block_began() {}
  virtual void block_paused() {}  // To let other blocks take a turn.
  virtual void block_resumed() {}
  virtual void block_ended() {}
  virtual void barrier_released() {}
  virtual void warp_synchronized(unsigned /*warp*/, unsigned /*lanes*/) {}
  virtual void tile_synchronized(unsigned /*first*/, unsigned /*count*/) {}
  virtual void fenced() {}
  virtual void polled() {}
  virtual void gave_partial_result(uintptr_t /*code*/) {}
};

extern Observer* observer;

// The observer, while this OS thread runs a block that it observes.
extern NVCC_PLUGIN_PER_WORKER Observer* block_observer;

inline bool checking_memory() { return observer && observer->checks_memory(); }

}  // namespace nvcc_plugin::engine
