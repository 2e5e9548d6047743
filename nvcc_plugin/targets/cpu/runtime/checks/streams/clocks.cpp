#include "clocks.h"

#include <sys/time.h>
#include <time.h>

#include <chrono>

#include "checks/sanitize/findings.h"
#include "engine/stream_order.h"

namespace nvcc_plugin::checks::clocks {
namespace {

// The latest kernel that a host thread has launched since it read a clock, until it is awaited.
struct Unawaited {
  engine::Mutex mutex;
  Issued launch;
  engine::Position position;
  pthread_t host_thread;
};

__thread bool has_read_clock;

void note_reading() {
  if (engine::on_device()) return;
  has_read_clock = true;
  Unawaited& kernel = engine::singleton<Unawaited>();
  engine::Lock lock(kernel.mutex);
  if (!kernel.launch.name || !pthread_equal(kernel.host_thread, pthread_self())) return;
  const Issued works[2] = {{}, std::exchange(kernel.launch, {})};
  Finding finding = {"clock before wait"};
  finding.event.stamp.site = site_of_host_call();
  finding.other.stamp.site = works[1].site;
  finding.works = works;
  report_finding(finding);
}

}  // namespace

void ClockCheck::command_ended(const engine::Command& command) {
  if (!has_read_clock || command.kind != engine::Command::Kind::kernel) return;
  Unawaited& kernel = engine::singleton<Unawaited>();
  engine::Lock lock(kernel.mutex);
  const bool is_default = command.position.stream == engine::kLegacyStream;
  kernel.launch = {command.name, true, is_default, command.site};
  kernel.position = command.position;
  kernel.host_thread = pthread_self();
}

void ClockCheck::awaited(const engine::Frontier& commands) {
  Unawaited& kernel = engine::singleton<Unawaited>();
  engine::Lock lock(kernel.mutex);
  if (commands.covers(kernel.position)) kernel.launch = {};
}

#define NVCC_PLUGIN_CLOCK(Result, name, parameters, reading) \
  extern "C" Result nvcc_plugin_##name parameters {          \
    note_reading();                                          \
    return reading;                                          \
  }

template <class Clock>
long long ticks_of() {
  return Clock::now().time_since_epoch().count();
}

NVCC_PLUGIN_CLOCK(clock_t, clock, (), clock())
NVCC_PLUGIN_CLOCK(int, clock_gettime, (clockid_t id, timespec* time), clock_gettime(id, time))
NVCC_PLUGIN_CLOCK(int, gettimeofday, (timeval * time, struct timezone* zone),
                  gettimeofday(time, zone))
NVCC_PLUGIN_CLOCK(long long, _ZNSt6chrono3_V212steady_clock3nowEv, (),
                  ticks_of<std::chrono::steady_clock>())
NVCC_PLUGIN_CLOCK(long long, _ZNSt6chrono3_V212system_clock3nowEv, (),
                  ticks_of<std::chrono::system_clock>())

}  // namespace nvcc_plugin::checks::clocks
