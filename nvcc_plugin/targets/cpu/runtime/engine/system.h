// Thin wrappers over the operating system. They spare the runtime's build the slow C++ headers.
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

namespace nvcc_plugin::engine {

constexpr long long kMillisecond = 1'000'000;

// A multiple of every supported system's page size.
constexpr size_t kPageBytes = 64 << 10;

inline long long now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000 * kMillisecond + time.tv_nsec;
}

constexpr size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

struct Span {
  char* start = nullptr;
  size_t size = 0;

  char* end() const { return start + size; }
  bool contains(const volatile void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start) < size;
  }
};

// The system's own pages, which may be smaller than kPageBytes.
inline size_t system_page_bytes() {
  static const size_t bytes = sysconf(_SC_PAGESIZE);
  return bytes;
}

inline Span pages_around(Span bytes) {
  const uintptr_t mask = system_page_bytes() - 1;
  const uintptr_t start = reinterpret_cast<uintptr_t>(bytes.start) & ~mask;
  const uintptr_t end = (reinterpret_cast<uintptr_t>(bytes.end()) + mask) & ~mask;
  return {reinterpret_cast<char*>(start), end - start};
}

inline bool is_mapped(const void* address) {
  const Span page = pages_around({static_cast<char*>(const_cast<void*>(address)), 1});
  return msync(page.start, 1, MS_ASYNC) == 0;
}

// Zeroed pages that cost nothing until they are touched. Null on failure.
inline char* map_pages(size_t size, int protection = PROT_READ | PROT_WRITE) {
  void* start = mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<char*>(start);
}

class Mutex {
 public:
  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }

 private:
  friend class Condition;
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

template <class Lockable>
class Lock {
 public:
  explicit Lock(Lockable& held) : held_(held) { held_.lock(); }
  Lock(const Lock&) = delete;
  ~Lock() { held_.unlock(); }

 private:
  Lockable& held_;
};

class Condition {
 public:
  void wait(Mutex& mutex) { pthread_cond_wait(&condition_, &mutex.mutex_); }
  void wake_one() { pthread_cond_signal(&condition_); }
  void wake_all() { pthread_cond_broadcast(&condition_); }

 private:
  pthread_cond_t condition_ = PTHREAD_COND_INITIALIZER;
};

// Nothing waits for its end. False if the system refuses.
inline bool start_thread(void* (*work)(void*), void* argument) {
  constexpr size_t kThreadStackBytes = 8 << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kThreadStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  const bool started = pthread_create(&thread, &attributes, work, argument) == 0;
  pthread_attr_destroy(&attributes);
  return started;
}

// Made on first use and never destroyed: programs call CUDA from constructors and destructors.
template <class T>
T& singleton() {
  static T* instance = new T;
  return *instance;
}

}  // namespace nvcc_plugin::engine
