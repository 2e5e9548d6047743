#include "queue.h"

#include <nvcc_plugin/engine/builtins.h>
#include <stdlib.h>

#include <new>
#include <utility>

#include "containers/map.h"
#include "containers/vector.h"
#include "observer.h"

namespace nvcc_plugin::engine {
namespace {

// A host that has slept or worked for this long may rightly find that the device has caught up.
constexpr long long kCatchUpTime = 50 * kMillisecond;

__thread bool is_in_command;
Capturer* the_capturer;

bool is_nested() { return is_in_command || on_device(); }

class Queue {
 public:
  Queue() {
    // A forked child has none of the threads that would end the parent's commands.
    static const int registered =
        pthread_atfork(nullptr, nullptr, [] { new (&singleton<Queue>()) Queue; });
    (void)registered;
  }

  void enqueue(Stream stream, Command* command, bool must_finish) {
    Lock lock(mutex_);
    command->position = order_.append(stream, command->after);
    Frontier own;
    if (must_finish) own.add(command->after), own.add(command->position);
    unfinished_.push_back({command, false});
    run_ready_commands();
    block_until_finished(own);
  }

  void wait_for_stream(Stream stream) {
    Lock lock(mutex_);
    await(order_.before_next(stream));
  }

  void wait_for_device() {
    Lock lock(mutex_);
    await(order_.everything());
  }

  bool query_stream(Stream stream) {
    Lock lock(mutex_);
    return !order_.is_busy(stream) || query(order_.before_next(stream));
  }

  void record_event(EventId id, Stream stream) {
    Lock lock(mutex_);
    Event& event = events_[id] = {order_.before_next(stream), now()};
    order_.make_wait(stream, event.after);
    if (!has_finished(event.after)) unreached_.push_back(id);
  }

  void forget_event(EventId id) {
    Lock lock(mutex_);
    events_.erase(id);
  }

  void make_stream_wait(Stream stream, EventId id) {
    Lock lock(mutex_);
    order_.make_wait(stream, events_[id].after);
  }

  void make_stream_wait(Stream stream, const Frontier& commands) {
    Lock lock(mutex_);
    order_.make_wait(stream, commands);
  }

  Frontier work_before(Stream stream) {
    Lock lock(mutex_);
    return order_.before_next(stream);
  }

  void wait_for_event(EventId id) {
    Lock lock(mutex_);
    await(events_[id].after);
  }

  bool query_event(EventId id) {
    Lock lock(mutex_);
    return order_.is_awaited(events_[id].after) || query(events_[id].after);
  }

  long long time_of_event(EventId id) {
    Lock lock(mutex_);
    return events_[id].reached_at;
  }

 private:
  struct Entry {
    Command* command;
    bool has_begun;
  };

  struct Event {
    Frontier after;
    long long reached_at = 0;
  };

  bool has_finished(const Frontier& commands) const {
    for (const Entry& entry : unfinished_) {
      if (commands.covers(entry.command->position)) return false;
    }
    return true;
  }

  Command* begin_next() {
    for (Entry& entry : unfinished_) {
      if (entry.has_begun || !has_finished(entry.command->after)) continue;
      entry.has_begun = true;
      return entry.command;
    }
    return nullptr;
  }

  void run_ready_commands() {
    while (Command* command = begin_next()) {
      // A host function sees the work before it as done, and may tell the rest of the host so.
      if (command->kind == Command::Kind::host_function) note_awaited(command->after);
      if (observer) observer->command_began(*command);
      if (perform(*command, false)) {
        retire(command);
      } else {
        join_in_background(command);
      }
    }
  }

  bool perform(Command& command, bool has_begun) {
    mutex_.unlock();
    is_in_command = true;
    const bool has_ended = has_begun ? (command.join(), true) : command.run();
    is_in_command = false;
    mutex_.lock();
    return has_ended;
  }

  void join_in_background(Command* command) {
    static const int registered = atexit(engine::wait_for_device);
    (void)registered;
    command->signals_host = true;
    const auto join = [](void* given) -> void* {
      Queue& queue = singleton<Queue>();
      Lock lock(queue.mutex_);
      queue.perform(*static_cast<Command*>(given), true);
      queue.retire(static_cast<Command*>(given));
      queue.run_ready_commands();
      return nullptr;
    };
    if (start_thread(join, command)) return;
    command->note_host_waiting();
    perform(*command, true);
    retire(command);
  }

  void retire(Command* command) {
    auto entry = unfinished_.begin();
    while (entry->command != command) ++entry;
    unfinished_.erase(entry);
    if (observer) observer->command_ended(*command);
    if (command->signals_host) {
      command->after.add(command->position);
      note_awaited(command->after);
    }
    delete command;
    stamp_reached_events();
    last_ending_ = now();
    command_ended_.wake_all();
  }

  void stamp_reached_events() {
    size_t kept = 0;
    for (const EventId id : unreached_) {
      const auto event = events_.find(id);
      if (event == events_.end()) continue;
      event->second.reached_at = now();
      if (!has_finished(event->second.after)) unreached_[kept++] = id;
    }
    unreached_.resize(kept);
  }

  void block_until_finished(const Frontier& commands) {
    for (const Entry& entry : unfinished_) {
      if (commands.covers(entry.command->position)) entry.command->note_host_waiting();
    }
    while (!has_finished(commands)) command_ended_.wait(mutex_);
  }

  // By value, since an event may be recorded again meanwhile.
  void await(const Frontier commands) {
    block_until_finished(commands);
    note_awaited(commands);
  }

  bool query(const Frontier& commands) {
    if (!has_finished(commands)) return false;
    bool is_first = false;
    for (const Position& command : commands.latest()) {
      is_first |= !queried_.covers(command) && !order_.is_awaited(command);
    }
    if (is_first && now() - last_ending_ < kCatchUpTime) return queried_.add(commands), false;
    note_awaited(commands);
    return true;
  }

  void note_awaited(const Frontier& commands) {
    if (commands.latest().empty()) return;
    order_.note_awaited(commands);
    if (order_.is_awaited(queried_)) queried_.clear();
    if (observer) observer->awaited(commands);
    if (order_.remembers_many_streams()) forget_awaited();
  }

  // Streams may come and go for ever beside one that the host never waits for.
  void forget_awaited() {
    for (auto& [id, event] : events_) event.after = order_.unawaited(event.after);
    queried_ = order_.unawaited(queried_);
    order_.forget_awaited();
  }

  Mutex mutex_;
  Condition command_ended_;
  StreamOrder order_;
  Vector<Entry> unfinished_;  // In the order of issue.
  Map<EventId, Event> events_;
  Vector<EventId> unreached_;
  Frontier queried_;
  long long last_ending_ = 0;
};

Refusal issue(Stream stream, Command* command, bool must_finish) {
  if (is_nested()) {
    command->note_host_waiting();
    if (!command->run()) command->join();
    delete command;
    return {};
  }
  if (observer && !command->site) command->site = observer->site_of_caller();
  const Interception capture = capturer() ? capturer()->enqueue(stream, command) : Interception();
  if (!capture.is_taken) singleton<Queue>().enqueue(stream, command, must_finish);
  return capture.refusal;
}

}  // namespace

void set_capturer(Capturer& given) { __atomic_store_n(&the_capturer, &given, __ATOMIC_RELEASE); }

Capturer* capturer() {
  Capturer* const found = __atomic_load_n(&the_capturer, __ATOMIC_ACQUIRE);
  return found && !is_nested() ? found : nullptr;
}

Refusal enqueue(Stream stream, Command* command) { return issue(stream, command, false); }
Refusal enqueue_and_finish(Stream stream, Command* command) { return issue(stream, command, true); }

size_t announce_use(const Command& command, Span bytes, bool is_write) {
  const bool is_observed = observer && command.position.number;
  return is_observed ? observer->command_uses(command, bytes, is_write) : bytes.size;
}

Refusal wait_for_stream(Stream stream) {
  const char* const detail =
      "The host cannot wait for a stream that is being captured, since its work does not run "
      "until the graph is launched.";
  const Refusal refusal = capturer() ? capturer()->forbid_in(stream, detail) : Refusal();
  if (!refusal && !is_nested()) singleton<Queue>().wait_for_stream(stream);
  return refusal;
}

void wait_for_device() {
  if (!is_nested()) singleton<Queue>().wait_for_device();
}

bool query_stream(Stream stream) { return is_nested() || singleton<Queue>().query_stream(stream); }

Frontier work_before(Stream stream) { return singleton<Queue>().work_before(stream); }

void make_stream_wait(Stream stream, const Frontier& commands) {
  singleton<Queue>().make_stream_wait(stream, commands);
}

void record_event(EventId event, Stream stream) {
  if (!on_device()) singleton<Queue>().record_event(event, stream);
}

void forget_event(EventId event) { singleton<Queue>().forget_event(event); }

void make_stream_wait(Stream stream, EventId event) {
  if (!on_device()) singleton<Queue>().make_stream_wait(stream, event);
}

void wait_for_event(EventId event) {
  if (!is_nested()) singleton<Queue>().wait_for_event(event);
}

bool query_event(EventId event) { return is_nested() || singleton<Queue>().query_event(event); }

long long time_of_event(EventId event) { return singleton<Queue>().time_of_event(event); }

}  // namespace nvcc_plugin::engine
