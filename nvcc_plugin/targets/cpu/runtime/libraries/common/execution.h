// A library's function as its stream runs it. It stands for the kernels that a GPU would run.
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "engine/faults.h"
#include "engine/grid.h"
#include "engine/observer.h"
#include "engine/protection.h"
#include "engine/queue.h"
#include "operand.h"

namespace nvcc_plugin::libraries {

class Execution {
 public:
  explicit Execution(const engine::Command& command)
      : command_(const_cast<engine::Command&>(command)),
        began_(events::timing() ? engine::now() : 0) {}

  // It is listed among the kernels only for its time, as the access profile has nothing on it.
  ~Execution() {
    if (began_) events::launched({command_.name, {1, 1, 1}, {1, 1, 1}, 0}, engine::now() - began_);
  }

  // Each tells the checks. If a kernel could not reach the operand, it faults and returns false.
  bool reads(const Operand& operand) { return uses(operand, true, false); }
  bool writes(const Operand& operand) { return uses(operand, false, true); }
  bool updates(const Operand& operand) { return uses(operand, true, true); }

  // `problem` is a key of PROBLEMS in diagnosis/problems.py.
  void report_misuse(const char* problem) {
    if (engine::observer) engine::observer->library_misused(problem, command_);
  }

  [[gnu::format(printf, 3, 4)]] bool fault(engine::Status status, const char* format, ...) {
    char detail[400];
    va_list values;
    va_start(values, format);
    vsnprintf(detail, sizeof detail, format, values);
    va_end(values);
    engine::record_fault(status, {command_.name, detail});
    return false;
  }

  // Calls `task(index)` for each index below `count`, on the threads that run kernels.
  template <class Task>
  void in_parallel(size_t count, const Task& task) {
    share_out(count, &task,
              [](const void* given, size_t index) { (*static_cast<const Task*>(given))(index); });
  }

 private:
  // With no flag the checks remember few runs for each command, which its operands must share.
  static constexpr unsigned kRunsAnnounced = 64;

  struct Tasks {
    const void* task;
    void (*call)(const void* task, size_t index);
    size_t count;
    size_t next;

    void work() {
      for (size_t index; (index = __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED)) < count;) {
        call(task, index);
      }
    }
  };

  // The pool serves grids, so each worker is a block of one thread, which no observer is shown.
  void share_out(size_t count, const void* task, void (*call)(const void*, size_t)) {
    Tasks tasks = {task, call, count, 0};
    const unsigned workers = count < engine::core_count() ? count : engine::core_count();
    if (workers <= 1) return tasks.work();
    Tasks* shared = &tasks;
    void* const arguments[] = {&shared};
    const engine::SavedInvocation invocation(
        {[] { (*static_cast<Tasks**>(engine::running_arguments[0]))->work(); }, arguments,
         &engine::kParameterType<Tasks*>, 1});
    engine::Kernel kernel;
    kernel.name = command_.name;
    engine::Grid grid(kernel, {workers, 1}, invocation, command_);
    engine::ask_for_helpers(grid, workers - 1);
    grid.work();
    engine::wait_for_helpers(grid, engine::Patience::until_ended);
  }

  bool uses(const Operand& operand, bool is_read, bool is_write) {
    if (operand.is_empty()) return true;
    if (!is_reachable(operand)) return false;
    const engine::HostAccess opening(operand.start, 1);  // It stays open while `access_` lives.
    if (!engine::observer) return true;
    size_t announced = 0;
    operand.for_each_run([&](char* start, size_t bytes) {
      if (announced++ < kRunsAnnounced || engine::checking_memory()) {
        engine::announce_use(command_, {start, bytes}, is_write);
        if (is_read) {
          engine::observer->library_reads(command_, operand.name, {start, bytes},
                                          operand.element_bytes);
        }
      }
      if (is_write) engine::mark_initialized(start, bytes);
    });
    return true;
  }

  bool is_reachable(const Operand& operand) {
    constexpr engine::Status kIllegal = engine::Status::illegal_address;
    const char* const name = operand.name;
    if (!operand.start) return fault(kIllegal, "Its argument `%s` is a null pointer.", name);
    const engine::Allocation memory = engine::find_allocation(operand.start);
    if (!memory && engine::is_device_address(operand.start)) {
      return fault(kIllegal, "Its argument `%s` was freed, or lies outside any allocation.", name);
    }
    if (!memory) {
      return fault(kIllegal,
                   "Its argument `%s` points to host memory, which a GPU cannot reach. Allocate "
                   "with cudaMalloc and copy with cudaMemcpy, or use cudaMallocManaged.",
                   name);
    }
    const ptrdiff_t offset = static_cast<const char*>(operand.start) - memory.start;
    if (offset + operand.reach(false) < 0) {
      return fault(kIllegal, "The stride of its argument `%s` leaves the allocation.", name);
    }
    if (operand.reach(true) > __int128(memory.size - offset)) {
      return fault(kIllegal,
                   "It needs %.0f bytes of its argument `%s`, which has only %zu. Check the sizes "
                   "and strides, which count elements.",
                   double(operand.reach(true)), name, memory.size - offset);
    }
    return reinterpret_cast<uintptr_t>(operand.start) % operand.element_bytes == 0 ||
           fault(engine::Status::misaligned_address,
                 "Its argument `%s` is not aligned to its elements' %zu bytes.", name,
                 operand.element_bytes);
  }

  engine::Command& command_;
  const engine::KernelAccess access_;
  const long long began_;
};

}  // namespace nvcc_plugin::libraries
