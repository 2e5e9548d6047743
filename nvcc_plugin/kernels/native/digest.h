// Tells whether an array has changed, without keeping a copy of it.
#pragma once

#include <stdint.h>
#include <string.h>

namespace nvcc_plugin {
namespace glue {

class Digest {
 public:
  // Every piece but the last is a multiple of this.
  static constexpr size_t kPieceBytes = 128 << 10;

  void add(const char* piece, size_t bytes) {
    Lanes lanes = lanes_;
    for (; bytes >= sizeof lanes; piece += sizeof lanes, bytes -= sizeof lanes) mix(lanes, piece);
    if (bytes) {
      char padded[sizeof lanes] = {};
      mix(lanes, static_cast<char*>(memcpy(padded, piece, bytes)));
    }
    lanes_ = lanes;
  }

  bool operator!=(const Digest& other) const { return memcmp(this, &other, sizeof other); }

 private:
  // Separate sums keep the processor's multiplier busy.
  struct Lanes {
    uint64_t sums[4];
  };

  // The product's high half is folded in, so that two changed sign bits do not cancel.
  static void mix(Lanes& lanes, const char* words) {
#pragma GCC unroll 4
    for (uint64_t& sum : lanes.sums) {
      uint64_t word;
      memcpy(&word, words, sizeof word);
      words += sizeof word;
      const unsigned __int128 product = (unsigned __int128)(sum ^ word) * 0x9e3779b97f4a7c15;
      sum = uint64_t(product) ^ uint64_t(product >> 64);
    }
  }

  Lanes lanes_ = {{1, 2, 3, 4}};
};

}  // namespace glue
}  // namespace nvcc_plugin
