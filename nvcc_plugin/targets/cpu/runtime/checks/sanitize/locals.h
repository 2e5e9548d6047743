// Finds reads of local variables that have not been set.
//
// Such a variable is filled with poison, so that a read needs only to look at what it gets.
#pragma once

#include <string.h>

#include "check.h"
#include "checks/access.h"

namespace nvcc_plugin::checks::locals {

struct LocalsCheck : Check {
  static void block_began();
};

NVCC_PLUGIN_ALWAYS_INLINE bool looks_unset(const char* address, size_t size) {
  if (size == 1) return *address == kSharedPoison;  // It may be a bool.
  uint32_t word;
  memcpy(&word, address - reinterpret_cast<uintptr_t>(address) % sizeof word, sizeof word);
  return word == kPoisonWord;
}

// For a thread's own state: a read that looks unset, and any access while values are followed.
void check_access(const Access& access);

}  // namespace nvcc_plugin::checks::locals
