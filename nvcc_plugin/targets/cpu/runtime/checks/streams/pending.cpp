#include "pending.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "checks/sanitize/accesses.h"
#include "checks/sanitize/findings.h"
#include "checks/sanitize/wrappers.h"
#include "closed_pages.h"
#include "containers/map.h"
#include "containers/vector.h"
#include "engine/stream_order.h"

namespace nvcc_plugin::checks::pending {
namespace {

constexpr size_t kMostPending = 128;

// With no flag, only the first rows of a pitched copy are remembered. Each takes two of these.
constexpr unsigned kUsesPerCommand = 256;
__thread unsigned uses_noted;

struct Pending {
  Issued issued;
  engine::Position position;
  unsigned graph_launch;
  Footprint footprint;
  bool is_host_watched = true;
};

struct Commands {
  engine::Mutex mutex;
  Map<const engine::Command*, Footprint> running;
  unsigned running_count = 0;
  Vector<Pending*> pending;  // Oldest first.
  ClosedPages closed;
};

// A fault in here is none of the host's.
__thread bool is_using_commands;
bool is_any_within_reach;

class LockedCommands {
 public:
  LockedCommands() : lock_(engine::singleton<Commands>().mutex) { is_using_commands = true; }
  ~LockedCommands() { is_using_commands = false; }
  Commands& operator*() const { return engine::singleton<Commands>(); }
  Commands* operator->() const { return &**this; }

 private:
  engine::Lock<engine::Mutex> lock_;
};

Issued describe(const engine::Command& command) {
  return {command.name, command.kind == engine::Command::Kind::kernel,
          engine::without_branch(command.position.stream) == engine::kLegacyStream, command.site};
}

// `command` is null if the later use is host code's.
const char* problem_between(const engine::Command* command, const Pending& earlier) {
  if (!command) return "missing wait";
  const bool is_in_one_graph =
      earlier.graph_launch && earlier.graph_launch == command->graph_launch;
  return is_in_one_graph ? "missing dependency" : "stream race";
}

void report(const engine::Command* command, Use use, const Pending& earlier, Use earlier_use,
            const char* address) {
  const Issued later = command ? describe(*command) : Issued{.site = site_of_host_call()};
  Finding finding = {problem_between(command, earlier)};
  finding.event.stamp.site = later.site;
  finding.event.is_write = use != Use::read;
  finding.other.stamp.site = earlier.issued.site;
  finding.other.is_write = earlier_use != Use::read;
  finding.memory = nearest_allocation(finding.address = address);
  const Issued works[] = {later, earlier.issued};
  finding.works = works;
  report_finding(finding);
}

// `first_shared(earlier_use)` gives the first byte that both use.
template <class FirstShared>
bool check(const engine::Command* later, Use use, const Pending& earlier,
           FirstShared first_shared) {
  for (const Use earlier_use : kUses) {
    if (!conflict(use, earlier_use)) continue;
    const char* const address = first_shared(earlier_use);
    if (address) return report(later, use, earlier, earlier_use, address), true;
  }
  return false;
}

bool check_bytes(const engine::Command* later, engine::Span bytes, Use use,
                 const Pending& earlier) {
  return check(later, use, earlier,
               [&](Use earlier_use) { return earlier.footprint.first_in(bytes, earlier_use); });
}

void check_kernel(const Commands& commands, const engine::Command& kernel, const Footprint& own) {
  for (const Pending* earlier : commands.pending) {
    if (kernel.after.covers(earlier->position)) continue;
    if (own.has_handshake && earlier->footprint.has_handshake) continue;
    for (const Use use : kUses) {
      const auto first_shared = [&](Use earlier_use) {
        return earlier->footprint.first_in(own, use, earlier_use);
      };
      if (check(&kernel, use, *earlier, first_shared)) break;
    }
  }
}

void flag_open_ends(const Ranges& ranges) {
  for (const engine::Span& span : ranges.spans())
    flag_of(span.start) = flag_of(span.end() - 1) = true;
}

void watch_host(Commands& commands) {
  commands.closed.open_all();
  if (is_sanitizing) memset(partly_pending, 0, sizeof partly_pending);
  __atomic_store_n(&is_any_within_reach, false, __ATOMIC_RELAXED);
  if (commands.running_count > 0 || !commands.closed.can_close()) return;
  Ranges written, used;
  for (const Pending* each : commands.pending) {
    if (!each->is_host_watched) continue;
    for (const Use use : kUses) {
      for (const engine::Span& bytes : each->footprint.within_reach(use).spans()) {
        used.add(bytes);
        if (use != Use::read) written.add(bytes);
      }
    }
  }
  written.tidy();
  used.tidy();
  commands.closed.close(written, used);
  __atomic_store_n(&is_any_within_reach, !used.spans().empty(), __ATOMIC_RELAXED);
  if (is_sanitizing) flag_open_ends(written), flag_open_ends(used);
}

template <class Predicate>
bool drop_if(Commands& commands, Predicate is_dropped) {
  size_t kept = 0;
  for (Pending* each : commands.pending) {
    if (is_dropped(*each)) {
      delete each;
    } else {
      commands.pending[kept++] = each;
    }
  }
  const bool dropped_any = kept < commands.pending.size();
  commands.pending.resize(kept);
  return dropped_any;
}

void keep(Commands& commands, const engine::Command& command, Footprint& footprint) {
  // Whatever races with a command also races with a repeat of it that follows.
  const Pending* const oldest =
      commands.pending.size() < kMostPending ? nullptr : commands.pending[0];
  drop_if(commands, [&](const Pending& each) {
    return &each == oldest || (command.after.covers(each.position) && each.footprint == footprint);
  });
  commands.pending.push_back(
      new Pending{describe(command), command.position, command.graph_launch, std::move(footprint)});
}

// One finding is enough for a command, so its pages then open.
bool check_host(Commands& commands, engine::Span bytes, bool is_write) {
  bool has_found = false;
  for (size_t index = commands.pending.size(); index-- > 0;) {
    Pending& earlier = *commands.pending[index];
    const Use use = is_write ? Use::write : Use::read;
    if (!earlier.is_host_watched) continue;
    if (!has_found) {
      has_found = check_bytes(nullptr, bytes, use, earlier);
      earlier.is_host_watched = !has_found;
    } else if (earlier.footprint.first_in(bytes, Use::write) ||
               earlier.footprint.first_in(bytes, Use::atomic)) {
      earlier.is_host_watched = false;
    }
  }
  if (has_found) watch_host(commands);
  return has_found;
}

}  // namespace

void StreamCheck::fenced() { block_footprint->has_handshake = true; }

void StreamCheck::command_began(const engine::Command&) {
  uses_noted = 0;
  LockedCommands commands;
  ++commands->running_count;
  // It may be a host function, which comes after the work before it.
  __atomic_store_n(&is_any_within_reach, false, __ATOMIC_RELAXED);
  commands->closed.open_all();
}

void StreamCheck::command_ended(const engine::Command& command) {
  LockedCommands commands;
  --commands->running_count;
  if (const auto own = commands->running.find(&command); own != commands->running.end()) {
    Footprint& footprint = own->second;
    footprint.tidy();
    if (!command.signals_host && !footprint.is_empty()) {
      if (command.kind == engine::Command::Kind::kernel)
        check_kernel(*commands, command, footprint);
      keep(*commands, command, footprint);
    }
    commands->running.erase(own);
  }
  if (!commands->pending.empty()) watch_host(*commands);
}

void StreamCheck::awaited(const engine::Frontier& waited_for) {
  LockedCommands commands;
  if (drop_if(*commands, [&](const Pending& each) { return waited_for.covers(each.position); })) {
    watch_host(*commands);
  }
}

void StreamCheck::released(const Tracked& freed) {
  if (freed.is_heap) return;
  LockedCommands commands;
  for (Pending* each : commands->pending) each->footprint.remove(freed);
  if (freed.watchable.size) watch_host(*commands);
}

Footprint& footprint_of(const engine::Command& command) {
  return LockedCommands()->running[&command];
}

void note_use(const engine::Command& command, const Tracked& memory, engine::Span bytes, Use use) {
  if (!is_sanitizing && ++uses_noted > kUsesPerCommand) return;
  LockedCommands commands;
  for (const Pending* earlier : commands->pending) {
    if (!command.after.covers(earlier->position)) check_bytes(&command, bytes, use, *earlier);
  }
  // The addresses of what it frees may be handed out again at once.
  if (command.kind != engine::Command::Kind::free)
    commands->running[&command].add(memory, bytes, use);
}

__attribute__((noinline)) void note_host_use(engine::Span bytes, bool is_write) {
  if (!__atomic_load_n(&is_any_within_reach, __ATOMIC_RELAXED) || is_using_commands) return;
  LockedCommands commands;
  check_host(*commands, bytes, is_write);
  if (commands->closed.overlaps(bytes)) commands->closed.open(bytes);
}

bool handle_signal(int signal, void* address, void* context) {
  if (is_using_commands) return false;
  if (signal != SIGSEGV) return signal == SIGTRAP && LockedCommands()->closed.end_step(context);
  const engine::Span byte = {static_cast<char*>(address), 1};
  LockedCommands commands;
  if (commands->closed.overlaps(byte)) {
    check_host(*commands, byte, commands->closed.was_write(address, context));
    if (commands->closed.begin_step(address, context)) return true;
  } else {
    // Another thread may have opened the page since the fault.
    const Tracked* memory = nearest_allocation(address);
    if (!memory || memory->is_freed || !memory->watchable.contains(address)) return false;
  }
  return commands->closed.open(byte);
}

}  // namespace nvcc_plugin::checks::pending

#ifdef __ELF__

// It is the usual way to save a result, and the system reads its bytes without a trap.
NVCC_PLUGIN_WRAPPER(size_t, fwrite, const void* start, size_t size, size_t count, FILE* file) {
  const nvcc_plugin::engine::Span bytes = {static_cast<char*>(const_cast<void*>(start)),
                                           size * count};
  if (bytes.size) nvcc_plugin::checks::pending::note_host_use(bytes, false);
  return __real_fwrite(start, size, count, file);
}

#endif
