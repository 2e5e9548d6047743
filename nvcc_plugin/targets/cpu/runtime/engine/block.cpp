// A block's life: starting its threads, giving them fibers, and ending them.
#include "block.h"

#include "faults.h"
#include "grid.h"
#include "observer.h"
#include "output.h"
#include "worker_state.h"

__thread uint3 threadIdx;
__thread uint3 blockIdx;
__thread uint3 blockDim;
__thread uint3 gridDim;

namespace nvcc_plugin::engine {

__thread bool running_kernel;
__thread bool block_has_fibers;
__thread Fiber* running_fiber;
__thread Fiber* last_in_line;
__thread unsigned returned_lanes;
__thread bool warp_is_exchanging;
__thread void* const* running_arguments;
__thread Block* current_block;
__thread Observer* block_observer;
Observer* observer;

namespace {

enum Exit { kEntered, kFinished, kAbandoned };

struct Worker {
  ~Worker();
  SignalStack signal_stack;
  Block block;
  Vector<std::pair<void (*)(void*), void*>> states;
};

__thread Worker* this_worker;

Worker::~Worker() {
  for (const auto& [destroy, slot] : states) destroy(slot);
  this_worker = nullptr;
}

unsigned lanes_between(int first, int end) {
  const auto below = [](int lane) { return lane <= 0 ? 0 : lane >= 32 ? ~0U : (1U << lane) - 1; };
  return below(end) & ~below(first);
}

uint64_t mixed(uint64_t hash, const void* start, const void* end) {
  for (auto* word = static_cast<const uint64_t*>(start); word + 1 <= end; ++word) {
    hash = ((hash << 5 | hash >> 59) ^ *word) * 0x9e3779b1;
  }
  return hash;
}

}  // namespace

Block& Block::of_this_thread() {
  // Unlike a thread_local's destructor, a key's spares the main thread, which may launch at exit.
  static const pthread_key_t key = [] {
    pthread_key_t created;
    pthread_key_create(&created, [](void* worker) { delete static_cast<Worker*>(worker); });
    return created;
  }();
  if (!this_worker) pthread_setspecific(key, this_worker = new Worker);
  return this_worker->block;
}

void at_worker_exit(void (*destroy)(void*), void* slot) {
  Block::of_this_thread();
  this_worker->states.push_back({destroy, slot});
}

void Block::work_on(Grid& grid) {
  grid_ = &grid;
  running_arguments = grid.invocation.arguments;
  gridDim = grid.configuration.grid;
  blockDim = grid.configuration.block;
  thread_count_ = blockDim.x * blockDim.y * blockDim.z;
  warp_count_ = (thread_count_ + kLanes - 1) / kLanes;
  shared.begin_launch(grid.kernel, grid.configuration.dynamic_shared_bytes);
  gangs_fit_ = GangRing::fits(grid);
  current_block = this;
  switch (sigsetjmp(exit_, 0)) {
    case kEntered:
      if (!home_stack_.reserve(1)) {
        raise_fault(Status::launch_out_of_resources,
                    "The system has no room for a thread's stack.");
      }
      home_stack_.enter([] { current_block->run_blocks(); });
    case kAbandoned:
      for (Path& path : paths) path.depth = 0;
      end_block();
  }
  current_block = nullptr;
}

void Block::run_blocks() {
  for (BlockRange range; (range = grid_->take_blocks()).first < range.end;) {
    for (auto index = range.first; index < range.end && !grid_->is_aborted(); ++index) run(index);
  }
  siglongjmp(exit_, kFinished);
}

void Block::abandon() { siglongjmp(exit_, kAbandoned); }

void Block::run(unsigned long long turn) {
  const unsigned long long index = grid_->shuffle().block_at(turn);
  if (index < gridDim.x) {
    blockIdx = {static_cast<unsigned>(index), 0, 0};
  } else {
    const auto row = static_cast<unsigned>(index / gridDim.x);
    blockIdx = {static_cast<unsigned>(index % gridDim.x), row % gridDim.y, row / gridDim.y};
  }
  block_has_fibers = false;
  running_fiber = last_in_line = &stand_in_;
  stand_in_.is_exchanging = warp_is_exchanging = false;
  threadIdx = {0, 0, 0};  // The last block's may lie outside this one.
  agreeing = barriers_passed = 0;
  polls_ = polls_by_poller_ = 0;
  const RowRunner observed = grid_->observed_runner(index);
  run_row_ = observed ? observed : grid_->invocation.run_row;
  if (observed) (block_observer = observer)->block_began();
  running_kernel = true;
  runs_gangs_ = gangs_fit_ && !observed;
  if (runs_gangs_) {
    gangs.run(grid_->kernel.gangs, stacks_);
  } else {
    run_threads(turn);
  }
  end_block();
}

void Block::run_threads(unsigned long long turn) {
  if (warp_count_ > 1 && grid_->shuffle().covers_warps(turn)) {
    start_in_order(grid_->shuffle().warps_at(turn, warp_count_));
    run_row_();
  }
  for (unsigned z = 0; z < blockDim.z && !block_has_fibers; ++z) {
    for (unsigned y = 0; y < blockDim.y && !block_has_fibers; ++y) {
      threadIdx = {0, y, z};
      run_row_();
    }
  }
}

void Block::end_block() {
  stall_watch_.reset(*grid_);
  running_kernel = false;
  if (block_observer) block_observer->block_ended();
  block_observer = nullptr;
  if (has_block_output) end_block_output();
}

void Block::number_fibers() {
  numbered_for_ = blockDim;
  for (unsigned rank = 0; rank < thread_count_; ++rank) {
    Fiber& fiber = fibers_[rank];
    const unsigned row = rank / blockDim.x;
    fiber.index = {rank % blockDim.x, row % blockDim.y, row / blockDim.y};

    fiber.lane = rank % kLanes;
  }
}

void Block::start_in_order(const Vector<unsigned>& warps) {
  const unsigned rank = warps[0] * kLanes, row = rank / blockDim.x;
  threadIdx = {rank % blockDim.x, row % blockDim.y, row / blockDim.y};
  start_fibers(false);
  Warp** link = &first_warp_;
  for (const unsigned index : warps) link = &(*link = &warps_[index])->next;
  *link = nullptr;
}

// The running thread keeps the home stack. Those before it have ended, if they have run.
void Block::start_fibers(bool has_run_earlier) {
  if (runs_gangs_) {
    raise_fault(Status::launch_failure,
                "It waits in a function that the CPU target could not see. Build it with "
                "-DNVCC_PLUGIN_NO_GANGS, and please report this.");
  }
  if (!stacks_.reserve(thread_count_)) {
    raise_fault(Status::launch_out_of_resources, "The system has no room for the threads' stacks.");
  }
  if (numbered_for_.x != blockDim.x || numbered_for_.y != blockDim.y ||
      numbered_for_.z != blockDim.z) {
    number_fibers();
  }
  const unsigned waiter = thread_rank(), first = has_run_earlier ? waiter : 0;
  for (unsigned index = 0; index < warp_count_; ++index) {
    Warp& warp = warps_[index];
    const int base = index * kLanes;
    warp.fibers = &fibers_[base];
    warp.next = index + 1 < warp_count_ ? &warp + 1 : nullptr;
    warp.alive = lanes_between(first - base, thread_count_ - base);
    warp.ready = warp.alive & ~lanes_between(waiter - base, waiter + 1 - base);
    warp.at_tile_barrier = warp.exchanging = warp.converging = warp.stepping = warp.yielded = 0;
    warp.rounds = warp.passed_over = warp.steps = warp.steps_passed_over = 0;
  }
  for (unsigned rank = first; rank < thread_count_; ++rank) {
    if (rank == waiter) continue;
    stacks_.prepare(fibers_[rank].context, rank, run_row_);
    fibers_[rank].is_exchanging = false;
  }
  running_fiber = last_in_line = home_ = &fibers_[waiter];
  rank_origin = reinterpret_cast<uintptr_t>(fibers_);
  home_->mask = stand_in_.mask;
  home_->value = stand_in_.value;
  home_->is_exchanging = stand_in_.is_exchanging;
  first_warp_ = warps_;
  warp_ = &warps_[waiter / kLanes];
  returned_lanes = 0;
  stacks_.adopt(home_->context, waiter);
  was_polling_ = false;
  block_has_fibers = true;
}

const char* Block::stack_top() const {
  const bool is_home = !block_has_fibers || running_fiber == home_;
  return is_home ? home_stack_.top(0) : stacks_.top(running_fiber - fibers_);
}

uint64_t Block::fingerprint_of_thread(const void* frame) const {
  return mixed(0, frame, stack_top());
}

uint64_t Block::fingerprint() const {
  uint64_t hash = polls_;
  for (unsigned rank = 0; rank < thread_count_; ++rank) {
    const Fiber& fiber = fibers_[rank];
    if (!(warps_[rank / kLanes].alive >> fiber.lane & 1)) continue;
    const char* top = &fiber == home_ ? home_stack_.top(0) : stacks_.top(rank);
    const char* bottom = Stacks::bottom(fiber.context);
    // The running thread's context is stale, but its registers are among the frames above this one.
    if (&fiber == running_fiber) bottom = static_cast<char*>(stall_watch_.frame);
    hash = mixed(hash, bottom, top);
    if (&fiber != running_fiber) hash = mixed(hash, &fiber.context.frame, &fiber.context.frame + 1);
  }
  return hash;
}

}  // namespace nvcc_plugin::engine
