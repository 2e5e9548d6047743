#include "barriers.h"

#include "engine/block.h"
#include "engine/observer.h"
#include "findings.h"
#include "per_thread.h"
#include "races.h"
#include "spins.h"

namespace nvcc_plugin::checks {
namespace {

struct Arrivals {
  unsigned count;
  Stamp first;
  Stamp elsewhere;  // A thread at another barrier than the first.
  Stamp past_end;   // A thread that ran to the end of the kernel without waiting.
};

NVCC_PLUGIN_PER_WORKER Arrivals arrivals;

}  // namespace

void BarrierCheck::block_began() {
  arrivals = {};
  engine::has_reached_kernel_end = false;
}

void BarrierCheck::thread_ended() {
  // Only the first counts, so the flag is still clear if the thread returned early.
  if (is_rare(!arrivals.past_end.time) && engine::has_reached_kernel_end)
    arrivals.past_end = order::stamp(Manner::plain, 0);
}

void BarrierCheck::barrier_released() {
  const unsigned count = std::exchange(arrivals.count, 0);
  const Stamp elsewhere = std::exchange(arrivals.elsewhere, {});
  Finding finding = {nullptr, {arrivals.first}};
  finding.size = count;
  if (elsewhere.time) {
    finding.problem = "different barriers";
    finding.other = {elsewhere};
  } else if (count > 0 && count < engine::current_block->thread_count()) {
    finding.problem = arrivals.past_end.time ? "skipped barrier" : "returned before barrier";
    finding.other = {arrivals.past_end};
  }
  if (finding.problem) report_finding(finding);
}

}  // namespace nvcc_plugin::checks

namespace nvcc_plugin::engine {

void observe_barrier() {
  using namespace checks;
  if (!block_observer) return;
  judge_pending_write();
  spins::note_progress();
  work_done.steps += cost::kWait;
  const Site site = site_of(reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
  if (arrivals.count++ == 0) {
    arrivals.first = order::stamp(Manner::plain, site);
  } else if (site != arrivals.first.site && !arrivals.elsewhere.time) {
    arrivals.elsewhere = order::stamp(Manner::plain, site);
  }
}

void observe_exchange(unsigned mask) {
  using namespace checks;
  if (!block_observer) return;
  spins::note_progress();
  work_done.steps += cost::kWait;
  if (mask >> thread_rank() % kLanes & 1) return;
  const Site site = site_of(reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
  Finding finding = {"outside mask", {order::stamp(Manner::plain, site)}};
  finding.size = mask;
  report_finding(finding);
}

}  // namespace nvcc_plugin::engine
