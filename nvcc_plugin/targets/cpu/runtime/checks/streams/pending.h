// Finds missing synchronisations: uses of memory that a command which may still be running uses.
//
// Each command leaves a footprint, which is kept until the host has waited for it. A later command
// that does not come after it must not meet that footprint, and nor must host code.
#pragma once

#include "checks/sanitize/check.h"
#include "engine/command.h"
#include "footprint.h"

namespace nvcc_plugin::checks::pending {

struct StreamCheck : Check {
  static void released(const Tracked& freed);
  static void command_began(const engine::Command& command);
  static void command_ended(const engine::Command& command);
  static void awaited(const engine::Frontier& waited_for);
  static void fenced();
};

// For a kernel's checked blocks to fill in. It lasts until the command ends.
Footprint& footprint_of(const engine::Command& command);

// For any other command.
void note_use(const engine::Command& command, const Tracked& memory, engine::Span bytes, Use use);

// Under --sanitize host code is instrumented, which covers the pages that cannot be closed. These
// flags are by a hash of the page.
inline bool partly_pending[4096];

inline bool& flag_of(const void* address) {
  return partly_pending[reinterpret_cast<uintptr_t>(address) / 4096 % sizeof partly_pending];
}

inline bool may_be_pending(const void* address) { return flag_of(address); }

// Host code is about to use these bytes.
void note_host_use(engine::Span bytes, bool is_write);

// The same from a signal handler. False if the signal has another cause.
bool handle_signal(int signal, void* address, void* context);

}  // namespace nvcc_plugin::checks::pending
