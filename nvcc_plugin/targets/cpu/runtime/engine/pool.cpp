#include "pool.h"

#include <sched.h>
#include <unistd.h>

#include <new>

#include "containers/vector.h"
#include "faults.h"
#include "grid.h"

namespace nvcc_plugin::engine {
namespace {

class Pool {
 public:
  Pool() {
    // A forked child has none of the parent's threads.
    static const int registered =
        pthread_atfork(nullptr, nullptr, [] { new (&singleton<Pool>()) Pool; });
    (void)registered;
  }

  bool ask(Grid& grid, unsigned count) {
    Lock lock(mutex_);
    if (!job_for(grid)) jobs_.push_back({&grid, 0, 0});
    job_for(grid)->vacancies += count;
    vacancies_ += count;
    while (count--) has_vacancy_.wake_one();
    for (; idle_ < vacancies_; ++idle_) {
      if (!spawn()) return false;
    }
    return true;
  }

  bool wait(Grid& grid, Patience patience) {
    Lock lock(mutex_);
    for (Job* job; (job = job_for(grid));) {
      // Whoever has run out of blocks has no use for a helper that has not begun.
      if (!grid.has_blocks_left()) vacancies_ -= std::exchange(job->vacancies, 0);
      if (job->helpers + job->vacancies == 0) {
        jobs_.erase(jobs_.begin() + (job - jobs_.data()));
      } else if (patience == Patience::until_stalled && grid.is_stalled()) {
        return false;
      } else {
        helper_left_.wait(mutex_);
      }
    }
    return true;
  }

  void wake_waiters() {
    Lock lock(mutex_);
    helper_left_.wake_all();
  }

 private:
  struct Job {
    Grid* grid;
    unsigned vacancies;
    unsigned helpers;
  };

  Job* job_for(const Grid& grid) {
    for (Job& job : jobs_) {
      if (job.grid == &grid) return &job;
    }
    return nullptr;
  }

  bool spawn() {
    return start_thread([](void* pool) -> void* { static_cast<Pool*>(pool)->serve(); }, this);
  }

  [[noreturn]] void serve() {
    Lock lock(mutex_);
    for (;;) {
      while (vacancies_ == 0) has_vacancy_.wait(mutex_);
      Job* job = jobs_.data();
      while (job->vacancies == 0) ++job;
      Grid& grid = *job->grid;
      --job->vacancies, --vacancies_, --idle_, ++job->helpers;
      mutex_.unlock();
      grid.work();
      mutex_.lock();
      ++idle_;
      if (--job_for(grid)->helpers == 0) helper_left_.wake_all();
    }
  }

  Mutex mutex_;
  Condition has_vacancy_;
  Condition helper_left_;
  Vector<Job> jobs_;
  unsigned vacancies_ = 0;
  unsigned idle_ = 0;
};

unsigned count_cores() {
#ifdef CPU_COUNT
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  const long online = sysconf(_SC_NPROCESSORS_ONLN);
  return online > 0 ? online : 1;
}

}  // namespace

unsigned core_count() {
  static const unsigned count = count_cores();
  return count;
}

bool ask_for_helpers(Grid& grid, unsigned count) {
  if (singleton<Pool>().ask(grid, count)) return true;
  if (!grid.configuration.cooperative) return false;
  events::Fault fault;
  fault.kernel = grid.kernel.name;
  fault.detail = "The system refused a thread for each of its blocks. Launch fewer blocks.";
  record_fault(Status::launch_out_of_resources, fault);
  grid.abort();
  return false;
}

bool wait_for_helpers(Grid& grid, Patience patience) {
  return singleton<Pool>().wait(grid, patience);
}

void announce_stall() { singleton<Pool>().wake_waiters(); }

}  // namespace nvcc_plugin::engine
