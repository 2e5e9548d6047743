#include "termination.h"

#include <signal.h>

#include "block.h"
#include "grid.h"
#include "state.h"

namespace nvcc_plugin::engine {
namespace {

pthread_t threads_at_work[8];
struct sigaction earlier_termination;
bool was_passed_on;

bool pass_to_thread_at_work() {
  if (__atomic_exchange_n(&was_passed_on, true, __ATOMIC_RELAXED)) return false;
  for (const pthread_t& slot : threads_at_work) {
    const pthread_t thread = __atomic_load_n(&slot, __ATOMIC_RELAXED);
    if (thread && pthread_kill(thread, SIGTERM) == 0) return true;
  }
  return false;
}

void on_termination(int) {
  if (current_block) {
    events::Record record("interrupted");
    record.text("kernel", current_block->grid().kernel.name);
    record.triple("block", &blockIdx.x).triple("thread", current_block->running_thread());
    events::add_callers(record, "callers").write();
  } else if (pass_to_thread_at_work()) {
    return;
  }
  sigaction(SIGTERM, &earlier_termination, nullptr);
  raise(SIGTERM);
}

}  // namespace

// Only the events' own handler, which runs once, is replaced. Any other is the program's.
void watch_termination() {
  sigaction(SIGTERM, nullptr, &earlier_termination);
  if (!events::has_folder() || !(earlier_termination.sa_flags & SA_RESETHAND)) return;
  struct sigaction action = {};
  action.sa_handler = on_termination;
  action.sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
}

AtWork::AtWork() {
  for (pthread_t& slot : threads_at_work) {
    pthread_t vacant = {};
    if (__atomic_compare_exchange_n(&slot, &vacant, pthread_self(), false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED)) {
      slot_ = &slot;
      return;
    }
  }
}

AtWork::~AtWork() {
  if (slot_) __atomic_store_n(slot_, pthread_t{}, __ATOMIC_RELAXED);
}

}  // namespace nvcc_plugin::engine
