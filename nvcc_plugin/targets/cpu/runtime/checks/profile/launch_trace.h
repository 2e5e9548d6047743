// Follows one launch for --trace: who touches which element, and its costliest requests.
//
// The blocks of a traced launch take turns, so nothing here needs a lock. Shared memory is followed
// in the first block only.
#pragma once

#include <deque>
#include <map>

#include "engine/block.h"
#include "engine/grid.h"
#include "traced_array.h"

namespace nvcc_plugin::checks {

inline uint32_t block_number() {
  return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
}

class LaunchTrace {
 public:
  LaunchTrace(const engine::Grid& grid, int id);

  // These are called from the block that they are about. `add` is false for memory of no array.
  void begin_block();
  bool add(const Access& access, Operation operation, ThreadId by);

  // Two quick ways to add a plain access, the quickest first. False if it takes add().
  bool extend_run(const char* address, size_t size, bool is_write, uintptr_t code, size_t rank) {
    return runs_[is_write][code % kRuns]->extend(address, size, first_thread_ + rank);
  }

  template <size_t Size, bool IsWrite>
  bool add_if_usual(const char* address, uintptr_t code, ThreadId by) {
    TracedArray* const array = recent_[code % kRecent];
    return array && array->add_if_usual<Size, IsWrite>(address, code, by);
  }

  void add_cost(Instruction instruction, const Cost& cost, const WorstRequest& worst);
  void count_busy_threads(size_t count) { busy_threads_ += count; }

  void write() const;

 private:
  static constexpr size_t kRecent = 256, kRuns = 64;

  struct InstructionCost {
    long long total = 0;
    long long block = 0;
    int array = -1;
    WorstRequest worst;
  };

  void add_parameter(const std::string& name, char* pointer, engine::ElementType element);
  void divide_allocations();
  int add_array(std::string name, bool is_shared, engine::Span span, char* origin,
                engine::ElementType element);
  int shared_array_at(const char* address);
  int global_array_at(const char* address);
  TracedArray* array_at(const char* address, bool is_shared);
  void write_costliest(bool is_shared) const;

  const engine::Grid& grid_;
  const int id_;
  std::deque<TracedArray> arrays_;
  TracedArray* recent_[kRecent] = {};  // By instruction, since each mostly keeps to one array.
  Run* runs_[2][kRuns];                // By whether it writes, and by instruction.
  Run no_run_;
  size_t first_thread_ = 0;  // Of the running block.
  bool has_more_arrays_ = false;
  std::vector<long long> numbers_;
  std::map<unsigned, InstructionCost> costs_;
  long long busy_threads_ = 0;
};

}  // namespace nvcc_plugin::checks
