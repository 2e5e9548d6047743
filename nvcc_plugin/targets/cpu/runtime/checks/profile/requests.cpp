#include "requests.h"

namespace nvcc_plugin::checks {
namespace {

constexpr unsigned kSectorBytes = 32;
constexpr unsigned kBanks = 32;
constexpr unsigned kBankBytes = 4;

// The distinct addresses of these lanes, in rising order. They nearly always come sorted.
unsigned distinct_addresses(const Request& request, unsigned lanes, uintptr_t (&sorted)[32]) {
  unsigned count = 0;
  for (; lanes; lanes &= lanes - 1) {
    const uintptr_t address = request.addresses[__builtin_ctz(lanes)];
    unsigned place = count;
    while (place > 0 && sorted[place - 1] > address) --place;
    if (place > 0 && sorted[place - 1] == address) continue;
    for (unsigned later = count++; later > place; --later) sorted[later] = sorted[later - 1];
    sorted[place] = address;
  }
  return count;
}

// The usual request, which needs no sorting.
bool is_whole_aligned_run(const Request& request) {
  if (request.lanes != ~0U) return false;
  uintptr_t differences = request.addresses[0] % kSectorBytes;
#pragma GCC unroll 32
  for (unsigned lane = 1; lane < 32; ++lane) {
    differences |= request.addresses[lane] - request.addresses[lane - 1] - request.width;
  }
  return !differences;
}

// What neighbouring lanes at neighbouring addresses touch. Idle lanes leave gaps that no layout
// closes.
unsigned sectors_in_lane_order(const Request& request) {
  unsigned sectors = 0;
  for (unsigned rest = request.lanes; rest; rest &= rest - 1) {
    sectors |= 1U << __builtin_ctz(rest) * request.width / kSectorBytes;
  }
  return __builtin_popcount(sectors);
}

bool has_conflict(const Request& request, unsigned lanes) {
  uintptr_t word_in_bank[kBanks];
  for (unsigned used = 0; lanes; lanes &= lanes - 1) {
    const uintptr_t word = request.addresses[__builtin_ctz(lanes)] / kBankBytes;
    if (used >> word % kBanks & 1 && word_in_bank[word % kBanks] != word) return true;
    used |= 1U << word % kBanks;
    word_in_bank[word % kBanks] = word;
  }
  return false;
}

// A bank serves one word in each pass, to any number of lanes.
unsigned passes_for(const Request& request, unsigned lanes) {
  uintptr_t sorted[32];
  const unsigned count = distinct_addresses(request, lanes, sorted);
  unsigned char words_in_bank[kBanks] = {};
  unsigned passes = 0;
  for (unsigned index = 0; index < count; ++index) {
    const uintptr_t word = sorted[index] / kBankBytes;
    if (index > 0 && word == sorted[index - 1] / kBankBytes) continue;
    if (++words_in_bank[word % kBanks] > passes) ++passes;
  }
  return passes;
}

}  // namespace

Cost global_cost(const Request& request) {
  if (is_whole_aligned_run(request)) {
    const long long sectors = request.width * 32 / kSectorBytes;
    return {1, sectors, sectors};
  }
  uintptr_t sorted[32];
  const unsigned count = distinct_addresses(request, request.lanes, sorted);
  Cost cost;
  cost.requests = 1;
  for (unsigned index = 0; index < count; ++index) {
    cost.sectors += index == 0 || sorted[index] / kSectorBytes != sorted[index - 1] / kSectorBytes;
  }
  cost.ideal_sectors = (count * request.width + kSectorBytes - 1) / kSectorBytes;
  if (count == static_cast<unsigned>(__builtin_popcount(request.lanes))) {
    const long long in_place = sectors_in_lane_order(request);
    cost.ideal_sectors = in_place < cost.sectors ? in_place : cost.sectors;
  }
  return cost;
}

// Wide accesses are served a half or a quarter of the warp at a time, which is no conflict.
Cost shared_cost(const Request& request) {
  const unsigned together = request.width > 8 ? 8 : request.width > 4 ? 16 : 32;
  Cost cost;
  cost.requests = 1;
  for (unsigned first = 0; first < 32; first += together) {
    const unsigned lanes = request.lanes & (~0U >> (32 - together)) << first;
    if (has_conflict(request, lanes)) cost.conflicts += passes_for(request, lanes) - 1;
  }
  return cost;
}

// Constant memory serves one address at a time.
Cost constant_cost(const Request& request) {
  uintptr_t sorted[32];
  Cost cost;
  cost.requests = 1;
  cost.conflicts = distinct_addresses(request, request.lanes, sorted) - 1;
  return cost;
}

unsigned collisions_in(const Request& request) {
  unsigned most = 0;
  for (unsigned rest = request.lanes; rest;) {
    const uintptr_t address = request.addresses[__builtin_ctz(rest)];
    unsigned count = 0;
    for (unsigned each = rest; each; each &= each - 1) {
      if (request.addresses[__builtin_ctz(each)] == address) ++count, rest &= ~(each & -each);
    }
    if (count > most) most = count;
  }
  return most - 1;
}

}  // namespace nvcc_plugin::checks
