// Connects the checks to the engine's events.
#include <stdlib.h>
#include <string.h>

#include "accesses.h"
#include "arithmetic.h"
#include "barriers.h"
#include "budget.h"
#include "bystanders.h"
#include "checks/streams/clocks.h"
#include "checks/streams/pending.h"
#include "constants.h"
#include "containers/map.h"
#include "copies.h"
#include "engine/block.h"
#include "engine/grid.h"
#include "engine/observer.h"
#include "engine/turns.h"
#include "fast_path.h"
#include "fetches.h"
#include "frames.h"
#include "guards.h"
#include "host_buffers.h"
#include "host_code.h"
#include "leaks.h"
#include "locals.h"
#include "nans.h"
#include "partial_results.h"
#include "per_thread.h"
#include "printing.h"
#include "races.h"
#include "results.h"
#include "shuffles.h"
#include "sizes.h"
#include "spins.h"
#include "twins.h"
#include "untouched.h"
#include "unwritten.h"
#include "wrappers.h"

namespace nvcc_plugin::checks {
namespace {

// With no flag, later calls go without their lines: finding one takes microseconds.
constexpr int kHostSitesAllowed = 3000;

template <class... Checks>
struct CheckList {
  template <class Hook>
  static void each(Hook hook) {
    (hook(Checks()), ...);
  }
};

using AllChecks =
    CheckList<RaceCheck, host_code::HostCodeCheck, AccessCheck, unwritten::UnwrittenCheck,
              CopyCheck, guards::GuardCheck, results::ResultCheck, fetches::FetchCheck,
              sizes::SizeCheck, constants::ConstantCheck, bystanders::BystanderCheck,
              untouched::UntouchedCheck, BarrierCheck, shuffles::ShuffleCheck, spins::SpinCheck,
              arithmetic::ArithmeticCheck, locals::LocalsCheck, partial_results::PartialResultCheck,
              printing::PrintfCheck, nans::NanCheck, leaks::LeakCheck, clocks::ClockCheck,
              pending::StreamCheck>;

#define NVCC_PLUGIN_TELL_CHECKS(call) AllChecks::each([&](auto check) { check.call; })

class Sanitizer : public engine::Observer {
 public:
  bool checks_memory() const override { return is_sanitizing; }

  bool call_began() override {
    write_finding_counts();
    engine::Lock turn(engine::checked_turn());
    budget().begin_call();
    forget_freed();
    NVCC_PLUGIN_TELL_CHECKS(call_began());
    host_sites_ = 0;
    return !order::is_running_out();
  }

  void named(const void* start, const char* name) override {
    Tracked* const memory = nearest_allocation(start);
    if (memory && memory->span.start == start) memory->name = name;
  }

  void returned(engine::Span elements, size_t element_bytes) override {
    NVCC_PLUGIN_TELL_CHECKS(returned(elements, element_bytes));
  }

  void pitched(const void* start, size_t row_bytes, size_t pitch) override {
    Tracked& memory = *nearest_allocation(start);
    memory.row_bytes = row_bytes;
    memory.pitch = pitch;
  }

  void program_failed() override { NVCC_PLUGIN_TELL_CHECKS(program_ended(true)); }

  void device_ending() override { NVCC_PLUGIN_TELL_CHECKS(device_ending()); }

  void flush() override {
    write_finding_counts();
    budget().write_coverage();
  }

  unsigned site_of_caller() override {
    if (engine::on_device()) return engine::block_observer ? site_of(0) : 0;
    if (!is_sanitizing && __atomic_load_n(&host_sites_, __ATOMIC_RELAXED) > kHostSitesAllowed)
      return 0;
    __atomic_add_fetch(&host_sites_, 1, __ATOMIC_RELAXED);
    return site_of_host_call();
  }

  unsigned site_at(uintptr_t code) override { return site_of_host_code(code); }

  void allocated(const engine::Allocation& allocation) override {
    track(allocation, allocation.symbol ? 0 : site_of_caller());
    NVCC_PLUGIN_TELL_CHECKS(allocated(allocation));
  }

  void freeing() override { NVCC_PLUGIN_TELL_CHECKS(freeing()); }

  void released(const engine::Allocation& allocation) override {
    if (engine::block_observer) NVCC_PLUGIN_TELL_CHECKS(settle());
    const Tracked* memory = track_release(allocation, site_of_caller());
    if (memory) NVCC_PLUGIN_TELL_CHECKS(released(*memory));
  }

  void initialized(const void* start, size_t size) override {
    NVCC_PLUGIN_TELL_CHECKS(filled(start, size));
  }

  void copied(const void* destination, const void* source, size_t size) override {
    NVCC_PLUGIN_TELL_CHECKS(copied(destination, source, size));
    const Tracked *const from = array_at(source), *const to = array_at(destination);
    if (!from || from->is_page_locked || (to && !to->is_page_locked) || engine::on_device()) return;
    const engine::Span bytes = {const_cast<char*>(static_cast<const char*>(source)), size};
    NVCC_PLUGIN_TELL_CHECKS(fetched(*from, bytes));
  }

  void command_began(const engine::Command& command) override {
    NVCC_PLUGIN_TELL_CHECKS(command_began(command));
  }

  void command_ended(const engine::Command& command) override {
    NVCC_PLUGIN_TELL_CHECKS(command_ended(command));
  }

  void awaited(const engine::Frontier& commands) override {
    NVCC_PLUGIN_TELL_CHECKS(awaited(commands));
  }

  size_t command_uses(const engine::Command& command, engine::Span bytes, bool is_write) override {
    const Tracked* memory = array_at(bytes.start);
    if (!memory) return check_host_buffer(bytes, is_write, command.site);
    pending::note_use(command, *memory, bytes, is_write ? Use::write : Use::read);
    return bytes.size;
  }

  void library_reads(const engine::Command& command, const char* argument, engine::Span elements,
                     size_t element_bytes) override {
    NVCC_PLUGIN_TELL_CHECKS(library_reads(command, argument, elements, element_bytes));
  }

  void library_misused(const char* problem, const engine::Command& command) override {
    Finding finding = {problem};
    finding.event.stamp.site = command.site;
    report_finding(finding);
  }

  void library_misused(const char* problem, uintptr_t code) override {
    Finding finding = {problem};
    finding.event.stamp.site = engine::block_observer ? site_of(code) : site_of_host_code(code);
    finding.event.stamp.thread = engine::thread_rank();
    report_finding(finding);
  }

  void event_read_early() override {
    Finding finding = {"event not ready"};
    finding.event.stamp.site = site_of_host_call();
    report_finding(finding);
  }

  bool handles_signal(int signal, void* address, void* context) override {
    if (nans::handle_signal(signal, context)) return true;
    return !engine::on_device() && pending::handle_signal(signal, address, context);
  }

  bool grid_began(const engine::Grid& grid) override {
    engine::Lock turn(engine::checked_turn());
    const auto twin = engine::RowRunner(twin_of(uintptr_t(grid.invocation.run_row)));
    if (!budget().begin_grid(grid, twin)) {
      note_blind_spot();
      NVCC_PLUGIN_TELL_CHECKS(launch_skipped(grid));
      return false;
    }
    order::separate();
    grids_[&grid] = {twin, std::exchange(next_block_, next_block_ + grid.block_count),
                     order::times.separation, blind_spots()};
    NVCC_PLUGIN_TELL_CHECKS(grid_began(grid));
    return true;
  }

  engine::RowRunner choose_runner(const engine::Grid& grid, unsigned long long block) override {
    if (!grid.takes_turns()) return nullptr;
    const Budget::Admission admission = budget().admit(grid, block);
    if (admission == Budget::Admission::refused) return note_blind_spot(), nullptr;
    // Unchecked blocks may have ordered it after the earlier ones.
    if (admission == Budget::Admission::as_sample) order::separate();
    order::begin_block(grids_[&grid].first_block + block);
    return grids_[&grid].twin;
  }

  unsigned sample_stride(const engine::Grid& grid) override { return budget().sample_stride(grid); }

  void grid_ended(const engine::Grid& grid) override {
    if (!grid.takes_turns()) return;
    engine::Lock turn(engine::checked_turn());
    order::separate();
    const CheckedGrid& checked = grids_[&grid];
    const CheckedLaunch launch = {grid, checked.first_block, checked.began,
                                  checked.blind_spots_before == blind_spots(), take_arrays_used()};
    NVCC_PLUGIN_TELL_CHECKS(launch_ended(launch));
    budget().end_grid(grid);
    grids_.erase(&grid);
    NVCC_PLUGIN_TELL_CHECKS(grid_ended(grids_.empty()));
    if (grids_.empty()) order::forget_blocks();
  }

  void grid_synchronized() override { order::separate(); }

  void shared_reserved(void* start, size_t size) override {
    if (engine::block_observer) memset(start, kSharedPoison, size);
  }

  void printed(unsigned arguments, uintptr_t code) override {
    NVCC_PLUGIN_TELL_CHECKS(printed(arguments, code));
  }

  void prints_string(const char* text, uintptr_t code) override {
    NVCC_PLUGIN_TELL_CHECKS(prints_string(text, code));
  }

  void block_began() override {
    begin_following_threads();
    ready_states<Path>();
    poison_shared_memory();
    NVCC_PLUGIN_TELL_CHECKS(block_began());
  }

  void block_paused() override { NVCC_PLUGIN_TELL_CHECKS(settle()); }
  void block_resumed() override { order::resume_block(); }

  void block_ended() override {
    NVCC_PLUGIN_TELL_CHECKS(settle());
    NVCC_PLUGIN_TELL_CHECKS(block_ended());
  }

  void barrier_released() override {
    NVCC_PLUGIN_TELL_CHECKS(barrier_released());
    order::pass_barrier();
  }

  void warp_synchronized(unsigned warp, unsigned lanes) override {
    order::synchronize_warp(warp, lanes);
    NVCC_PLUGIN_TELL_CHECKS(warp_synchronized(warp, lanes));
  }

  void tile_synchronized(unsigned first, unsigned count) override {
    order::synchronize_tile(first, count);
  }

  void fenced() override {
    order::fence();
    NVCC_PLUGIN_TELL_CHECKS(fenced());
  }

  void gave_partial_result(uintptr_t code) override {
    NVCC_PLUGIN_TELL_CHECKS(gave_partial_result(code));
  }

  void polled() override { NVCC_PLUGIN_TELL_CHECKS(polled()); }

 private:
  struct CheckedGrid {
    engine::RowRunner twin;
    uint32_t first_block;
    Time began;
    unsigned blind_spots_before;
  };

  Map<const engine::Grid*, CheckedGrid> grids_;
  uint32_t next_block_ = 1;
  int host_sites_ = 0;
};

__attribute__((constructor(102))) void start_sanitizer() {
  if (!choose_mode()) return;
  engine::observer = &engine::singleton<Sanitizer>();
  atexit([] {
    engine::observer->device_ending();
    engine::observer->flush();
  });
#ifdef __GLIBC__
  on_exit([](int code, void*) { NVCC_PLUGIN_TELL_CHECKS(program_ended(code != 0)); }, nullptr);
#endif
}

}  // namespace

#ifdef __GLIBC__
NVCC_PLUGIN_WRAPPER(void, __assert_fail, const char* condition, const char* file, unsigned line,
                    const char* function) {
  if (engine::observer && !engine::on_device()) engine::observer->program_failed();
  __real___assert_fail(condition, file, line, function);
}
#endif

void on_first_thread(uintptr_t code) { frames::check_size(code); }

void on_thread_start() {
  state_of<Path>() = {};
  NVCC_PLUGIN_TELL_CHECKS(thread_began());
}

void on_thread_end() { NVCC_PLUGIN_TELL_CHECKS(thread_ended()); }

}  // namespace nvcc_plugin::checks
