// Draws, for one launch, an order of blocks and of warps that a GPU could choose.
#pragma once

#include <stdint.h>

#include "containers/vector.h"

namespace nvcc_plugin::engine {

class Shuffle {
 public:
  // A GPU starts `resident` blocks at once. Only those trade places, since a block may wait for an
  // earlier one. It does nothing unless $NVCC_PLUGIN_SHUFFLE gives a seed.
  Shuffle(unsigned long long blocks, unsigned resident);

  explicit operator bool() const { return is_on_; }

  unsigned long long block_at(unsigned long long turn) const;

  // Warps need fibers to trade places, which is slow, so those of later turns keep their order.
  bool covers_warps(unsigned long long turn) const { return is_on_ && turn < kTurnsWithWarps; }
  Vector<unsigned> warps_at(unsigned long long turn, unsigned count) const;

 private:
  static constexpr unsigned kTurnsWithWarps = 256;

  bool is_on_;
  uint64_t draw_ = 0;
  unsigned long long blocks_;
  Vector<unsigned> whole_wave_;
  Vector<unsigned> last_wave_;
};

}  // namespace nvcc_plugin::engine
