// What the checks fill unwritten memory with.
#pragma once

#include "engine/system.h"

namespace nvcc_plugin::checks {

// Under --sanitize unwritten memory is filled with this, since libraries write without being
// observed.
constexpr unsigned char kPoison = 0xcd;

// Shared memory and unset local variables are filled with this in every checked block. As any
// number it is huge, and yet its square is finite, so it shows in what is computed from it unless
// it is multiplied by zero.
constexpr unsigned char kSharedPoison = 0x5e;
constexpr uint32_t kPoisonWord = kSharedPoison * 0x01010101U;

// Recognises a value that only a block's reads of that poison are likely to have given.
class PoisonTrail {
 public:
  void note_read() { ++reads_; }

  // An array's real values tell how large a real result may be. Call before poison has spread.
  void note_neighbours(engine::Span array);

  bool shows_in(engine::Span stored, bool is_integer) const;

 private:
  bool is_in_integer(uint32_t word) const;
  bool is_in_real(float value) const;

  long long reads_ = 0;
  long long integer_sum_ = 0;
  uint32_t total_ = 0;  // Of the whole array with its poison, which is what a reduction gives.
  float largest_real_ = 0;
};

}  // namespace nvcc_plugin::checks
