// The access profile: counts requests, sectors and bank conflicts for each site of each kernel.
#include <nvcc_plugin/engine/atomic.h>
#include <stdlib.h>

#include <algorithm>
#include <map>

#include "checks/access.h"
#include "checks/observed/host_arguments.h"
#include "checks/observed/image.h"
#include "engine/block.h"
#include "engine/grid.h"
#include "engine/observer.h"
#include "engine/worker_state.h"
#include "layouts.h"
#include "timeline.h"
#include "tracer.h"
#include "transitions.h"
#include "warp_log.h"

namespace nvcc_plugin::checks {
namespace {

// A lane this far ahead waits for the rest of its warp, which keeps the log small.
constexpr size_t kLongestLead = 1 << 12;

struct Worker {
  Worker() {
    logs.reserve(engine::kMaxWarps);
    for (unsigned warp = 0; warp < engine::kMaxWarps; ++warp) {
      logs.emplace_back(warp, cursors + warp * warpSize);
    }
  }

  CommonPath::Cursor cursors[engine::kMaxThreads];
  Flow flow;
  Transitions transitions;
  Costs costs;
  std::vector<WarpLog> logs;
  unsigned held_back[engine::kMaxWarps] = {};  // The lanes that wait for the rest.
  unsigned long long launch = 0;
  GlobalArrays arrays;
  LaunchTrace* trace = nullptr;
  uint32_t block = 0;
  long long barriers = 0;
  bool is_running[engine::kMaxThreads];
  bool is_busy[engine::kMaxThreads];  // In a traced block: whether it has used an array.
};

NVCC_PLUGIN_PER_WORKER Worker* worker;

template <class Action>
void for_each_log(Action action) {
  for (unsigned first = 0; first < engine::current_block->thread_count(); first += warpSize) {
    action(worker->logs[first / warpSize]);
  }
}

// An instruction counts as a branch once it has been seen to lead to two others.
struct Total {
  Cost cost;
  unsigned successor = 0;
  bool is_branch = false;

  void leads_to(unsigned key) {
    is_branch |= successor && successor != key;
    successor = key;
  }
};

struct ShapeTotals {
  std::map<unsigned, Total> instructions;
  long long barriers = 0;
  int registers = 0;
  size_t shared_bytes = 0;
};

class Profiler : public engine::Observer {
 public:
  // With allocations far apart, a trace can tell whose an overrun is.
  bool checks_memory() const override { return tracer_.is_on(); }

  bool grid_began(const engine::Grid& grid) override {
    __atomic_add_fetch(&launch_, 1, __ATOMIC_RELAXED);
    timeline_.note_grid(grid);
    return tracer_.begin(grid);
  }

  unsigned site_of_caller() override {
    return timeline_.is_on() && !engine::on_device() ? site_of_host_call() : 0;
  }
  unsigned site_at(uintptr_t code) override { return site_of_host_code(code); }
  void command_ended(const engine::Command& command) override { timeline_.end(command); }
  void awaited(const engine::Frontier& commands) override { timeline_.note_wait(commands); }

  size_t command_uses(const engine::Command& command, engine::Span bytes, bool is_write) override {
    timeline_.note_use(command, bytes, is_write);
    return bytes.size;
  }

  void grid_ended(const engine::Grid& grid) override { tracer_.end(grid); }

  engine::RowRunner choose_runner(const engine::Grid& grid, unsigned long long) override {
    return tracer_.counts_all() || tracer_.trace_of(grid) ? grid.invocation.run_row : nullptr;
  }

  void block_began() override {
    engine::worker_state(worker);
    const auto launch = __atomic_load_n(&launch_, __ATOMIC_RELAXED);
    if (std::exchange(worker->launch, launch) != launch) worker->arrays.forget();
    worker->trace = tracer_.trace_of(engine::current_block->grid());
    worker->block = block_number();
    if (worker->trace) worker->trace->begin_block();
    begin_following_threads();
    std::fill_n(worker->is_running, engine::current_block->thread_count(), false);
    std::fill_n(worker->is_busy, engine::current_block->thread_count(), false);
  }

  void block_resumed() override {
    if (worker->trace) worker->trace->begin_block();
  }

  void barrier_released() override {
    ++worker->barriers;
    for_each_log([](WarpLog& log) { log.settle(worker->flow, worker->costs); });
  }

  void warp_synchronized(unsigned warp, unsigned lanes) override {
    if (lanes == ~0U) worker->logs[warp].settle(worker->flow, worker->costs);
  }

  void block_ended() override {
    for_each_log([](WarpLog& log) { log.finish(worker->flow, worker->costs); });
    for (unsigned& lanes : worker->held_back) lanes = 0;
    if (worker->trace) {
      const bool* const end = worker->is_busy + engine::current_block->thread_count();
      worker->trace->count_busy_threads(std::count<const bool*>(worker->is_busy, end, true));
    }
    engine::Lock lock(mutex_);
    const engine::Grid& grid = engine::current_block->grid();
    ShapeTotals& totals = totals_[shape_of(grid)];
    totals.barriers += std::exchange(worker->barriers, 0);
    totals.registers = grid.kernel.registers;
    totals.shared_bytes = grid.kernel.static_shared_bytes + grid.configuration.dynamic_shared_bytes;
    const Flow& flow = worker->flow;
    worker->costs.drain([&](Flow::Node node, const Cost& cost, const WorstRequest& worst) {
      if (worker->trace)
        worker->trace->add_cost(Instruction::with_key(flow.key_of(node)), cost, worst);
      Total& total = totals.instructions[flow.key_of(node)];
      total.cost += cost;
      for (const Flow::Node next : flow.successors(node)) total.leads_to(flow.key_of(next));
    });
  }

  void write() {
    engine::Lock lock(mutex_);
    for (const auto& [shape, totals] : totals_) {
      events::Record("resources")
          .text("kernel", shape.first)
          .triple("grid", &shape.second[0])
          .triple("block", &shape.second[3])
          .integer("barriers", totals.barriers)
          .integer("registers", totals.registers)
          .integer("shared_bytes", totals.shared_bytes)
          .integer("capability", 10 * engine::device().major + engine::device().minor)
          .write();
      for (const auto& [key, total] : totals.instructions) {
        const Cost& cost = total.cost;
        const Instruction instruction = Instruction::with_key(key);
        events::Record record("accesses");
        record.text("kernel", shape.first).triple("grid", &shape.second[0]);
        record.triple("block", &shape.second[3]).integer("is_shared", instruction.is_shared);
        record.text("operation", name_of(instruction.operation));
        record.integer("requests", cost.requests).integer("collisions", cost.collisions);
        record.integer("sectors", cost.sectors).integer("ideal_sectors", cost.ideal_sectors);
        record.integer("merged", cost.merged)
            .integer("branches", total.is_branch ? cost.executions : 0);
        record.integer("executions", cost.executions).integer("lanes", cost.lanes);
        record.integer("divergences", total.is_branch ? cost.divergences : 0);
        write_site(record.integer("conflicts", cost.conflicts), "code", instruction.site);
        record.write();
      }
    }
  }

 private:
  Tracer tracer_;
  engine::Mutex mutex_;
  Timeline timeline_;
  std::map<Shape, ShapeTotals> totals_;
  unsigned long long launch_ = 0;
};

__attribute__((constructor(102))) void start_profiler() {
  engine::observer = &engine::singleton<Profiler>();
  atexit([] { engine::singleton<Profiler>().write(); });
}

// Only an access may wait: a basic block can begin in the middle of the engine's own work.
void keep_pace(unsigned warp, unsigned lane) {
  WarpLog& log = worker->logs[warp];
  if (log.pending(lane) < kLongestLead) return;
  worker->held_back[warp] |= 1U << lane;
  engine::current_block->converge(0);
  if (log.pending(lane) >= kLongestLead) {
    log.settle(worker->flow, worker->costs, worker->held_back[warp]);
  }
  worker->held_back[warp] &= ~(1U << lane);
}

// Makes the step known to the flow, and returns the slot that now remembers it.
Transition& connect(unsigned rank, uintptr_t code, Instruction instruction) {
  const Flow::Node from = worker->logs[rank / warpSize].latest(rank % warpSize);
  const Flow::Node to = worker->flow.node_of(instruction.key());
  worker->flow.connect(from, to);
  return worker->transitions.slot_for(from, code) = {code, from, calling_site(rank), to};
}

// For an address in no allocation. The counts of a kernel that a GPU would end mean nothing.
bool is_hosts_argument(const char* address) {
  return !is_constant_data(address) && !engine::is_device_address(address) &&
         host_parameter_near(address);
}

__attribute__((noinline)) void count_anew(Access access, Operation operation) {
  engine::Block& block = *engine::current_block;
  const bool is_shared = block.shared.span().contains(access.address);
  const engine::SharedVariable* variable =
      is_shared ? &block.shared.nearest(access.address) : nullptr;
  const GlobalArray array = variable ? GlobalArray{variable->span, variable->element, false}
                                     : worker->arrays.at(access.address);
  if (!array.span.start && is_hosts_argument(access.address)) fail_on_host_memory(access.address);
  if (!array.span.start) return;
  if (array.is_constant) operation = Operation::constant;

  const unsigned rank = running_rank(), lane = rank % warpSize;
  keep_pace(rank / warpSize, lane);
  const Instruction instruction = {site_of(access.code), is_shared, operation};
  const bool is_plain = !access.is_volatile && operation != Operation::atomic;
  const auto address = reinterpret_cast<uintptr_t>(access.address);
  const unsigned alignment =
      array.element.alignment < kWidestMove ? array.element.alignment : kWidestMove;
  const bool is_field = array.element.is_class && access.size < alignment && is_plain;
  WarpLog& log = worker->logs[rank / warpSize];
  if (is_field && log.join_fields(worker->flow, lane, instruction, address, alignment)) return;
  Transition& known = connect(rank, access.code, instruction);
  known.move = {static_cast<unsigned>(access.size), width_of(access, array.element),
                is_shared && is_plain};
  if (!is_field && !access.is_aggregate) {  // Those depend on their addresses too.
    known.array = array.span;
    known.launch = worker->launch;
  }
  log.add(lane, known, address);
}

__attribute__((noinline)) void enter_anew(uintptr_t code) {
  const unsigned rank = running_rank();
  const Transition& step = connect(rank, code, {site_of(code), false, Operation::none});
  worker->logs[rank / warpSize].add(rank % warpSize, step);
}

// These two are for a lane that has no other to follow.
__attribute__((noinline, flatten)) void count_alone(const Access& access, Operation operation,
                                                    unsigned rank) {
  const unsigned lane = rank % warpSize;
  WarpLog& log = worker->logs[rank / warpSize];
  const Transition& known = worker->transitions.slot_for(log.latest(lane), access.code);
  const bool is_known = known.begins_at(log.latest(lane), access.code, calling_site(rank)) &&
                        known.array.contains(access.address) && known.launch == worker->launch &&
                        known.move.size == access.size;
  if (!is_known || log.pending(lane) >= kLongestLead) return count_anew(access, operation);
  log.add(lane, known, reinterpret_cast<uintptr_t>(access.address));
}

__attribute__((noinline, flatten)) void enter_alone(uintptr_t code, unsigned rank) {
  const unsigned lane = rank % warpSize;
  WarpLog& log = worker->logs[rank / warpSize];
  const Transition& known = worker->transitions.slot_for(log.latest(lane), code);
  if (!known.begins_at(log.latest(lane), code, calling_site(rank))) return enter_anew(code);
  if (!log.add(lane, known)) worker->costs.count_lane(known.to);
}

__attribute__((noinline)) void trace(const Access& access, Operation operation, size_t rank) {
  const ThreadId by = {worker->block, static_cast<uint16_t>(rank)};
  if (worker->trace->add(access, operation, by)) worker->is_busy[rank] = true;
}

template <size_t Size, bool IsWrite>
__attribute__((noinline)) void trace_anew(const char* address, uintptr_t code) {
  trace({address, Size, IsWrite, false, false, code}, IsWrite ? Operation::store : Operation::load,
        running_rank());
}

template <size_t Size, bool IsWrite>
__attribute__((noinline, flatten)) void trace_plain(const char* address, uintptr_t code,
                                                    size_t rank) {
  const ThreadId by = {worker->block, static_cast<uint16_t>(rank)};
  if (is_rare(!worker->trace->add_if_usual<Size, IsWrite>(address, code, by)))
    return trace_anew<Size, IsWrite>(address, code);
  worker->is_busy[rank] = true;
}

void count(const Access& access, Operation operation) {
  const size_t rank = running_rank();
  if (worker->trace) trace(access, operation, rank);
  if (!worker->cursors[rank].follow_access(rank % warpSize, access.code, access.address)) {
    count_alone(access, operation, rank);
  }
}

}  // namespace

template <size_t Size, bool IsWrite>
void on_plain_access(const char* address, uintptr_t code) {
  if (is_rare(!engine::block_observer)) return;
  const size_t rank = running_rank();
  if (worker->cursors[rank].follow_access(rank % warpSize, code, address)) {
    if (!worker->trace) return;
    if (!worker->trace->extend_run(address, Size, IsWrite, code, rank))
      return trace_plain<Size, IsWrite>(address, code, rank);
    worker->is_busy[rank] = true;
  } else if (is_rare(!thread_locals().contains(address))) {
    sort_out<Size, IsWrite>(address, code);
  }
}

void on_own_state(engine::Span, const Access&) {}
void on_deep_call(unsigned, uintptr_t) {}
void on_host_access(const Access&) {}

// The callbacks are flattened, so all that is rare here must be noinline, or it takes minutes to
// compile.
void on_access(const Access& access) {
  if (engine::current_block->grid().invocation.bytes().contains(access.address)) return;
  count(access, access.is_write ? Operation::store : Operation::load);
}

__attribute__((flatten)) void on_basic_block(uintptr_t code) {
  const size_t rank = running_rank();
  if (!worker->cursors[rank].follow_block(code) &&
      worker->is_running[rank]) {  // Or else it is the loop that starts threads.
    enter_alone(code, rank);
  }
}

void on_first_thread(uintptr_t) {}

void on_thread_start() {
  const size_t rank = running_rank();
  worker->is_running[rank] = true;
  worker->logs[rank / warpSize].begin_thread(rank % warpSize);
}

void on_thread_end() { worker->is_running[running_rank()] = false; }

}  // namespace nvcc_plugin::checks

namespace nvcc_plugin::engine {

void observe_atomic(const void* address, size_t size, AtomicKind) {
  if (!block_observer || checks::is_thread_state(address)) return;
  const auto code = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  checks::count({static_cast<const char*>(address), size, true, false, false, code},
                checks::Operation::atomic);
}

void observe_exchange(unsigned) {}
void observe_shuffle(unsigned) {}
void observe_barrier() {}

}  // namespace nvcc_plugin::engine
