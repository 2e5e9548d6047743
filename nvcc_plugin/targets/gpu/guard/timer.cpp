// Times work with CUDA events, and never waits for one.
#include <algorithm>
#include <deque>
#include <mutex>

#include "guard.h"

namespace nvcc_plugin {
namespace guard {
namespace {

constexpr size_t kCollectEvery = 1024;
constexpr double kNanosecondsPerMillisecond = 1e6;

struct Measurement {
  Timer::Report report;
  cudaEvent_t start;
  cudaEvent_t stop;
  events::Stream stream;
};

std::mutex mutex;

// The start of the first work that was timed, from which a trace counts.
cudaEvent_t origin;

std::deque<Measurement>& pending() {
  static auto* const measurements = new std::deque<Measurement>;
  return *measurements;
}

// While any stream is being captured, most calls are errors that spoil the capture, unless the
// calling thread is in relaxed mode.
class BesideCapture {
 public:
  BesideCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~BesideCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  OwnCalls own_calls_;
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

void destroy(cudaEvent_t start, cudaEvent_t stop) {
  if (start && start != origin) __real_cudaEventDestroy(start);
  if (stop) __real_cudaEventDestroy(stop);
}

// Whether each began before the other had ended.
bool overlap(const Measurement& earlier, const Measurement& later) {
  float gap = 0;
  return earlier.stream != later.stream &&
         cudaEventElapsedTime(&gap, earlier.stop, later.start) == cudaSuccess && gap < 0 &&
         cudaEventElapsedTime(&gap, later.stop, earlier.start) == cudaSuccess && gap < 0;
}

void note_any_overlap() {
  static bool is_noted = false;
  if (is_noted) return;
  is_noted = std::adjacent_find(pending().begin(), pending().end(), overlap) != pending().end();
  if (is_noted) events::Record("streams_overlap").write();
}

// Returns false while the work is still running.
bool report(const Measurement& measurement) {
  float milliseconds = 0;
  const cudaError_t result =
      cudaEventElapsedTime(&milliseconds, measurement.start, measurement.stop);
  if (result == cudaErrorNotReady) return false;
  if (result == cudaSuccess) {
    if (!origin) origin = measurement.start;
    float since_origin = 0;
    if (events::timing_transfers()) cudaEventElapsedTime(&since_origin, origin, measurement.start);
    measurement.report({static_cast<long long>(since_origin * kNanosecondsPerMillisecond),
                        static_cast<long long>(milliseconds * kNanosecondsPerMillisecond)});
  }
  destroy(measurement.start, measurement.stop);
  return true;
}

}  // namespace

Timer::Timer(cudaStream_t stream, bool is_wanted) : stream_(stream) {
  if (!is_wanted) return;
  BesideCapture beside_capture;
  cudaStreamCaptureStatus capture;
  if (cudaStreamIsCapturing(stream, &capture) != cudaSuccess) return;
  if (capture != cudaStreamCaptureStatusNone) return;
  if (__real_cudaEventCreate(&start_) != cudaSuccess ||
      __real_cudaEventCreate(&stop_) != cudaSuccess ||
      __real_cudaEventRecord(start_, stream) != cudaSuccess) {
    destroy(start_, stop_);
    start_ = stop_ = nullptr;
  }
}

void Timer::finish(bool started, Report report) {
  BesideCapture beside_capture;
  if (!started || __real_cudaEventRecord(stop_, stream_) != cudaSuccess) {
    return destroy(start_, stop_);
  }
  std::unique_lock<std::mutex> lock(mutex);
  pending().push_back({std::move(report), start_, stop_, identify(stream_)});
  const bool is_due = pending().size() % kCollectEvery == 0;
  lock.unlock();
  if (is_due) collect_times();
}

void forget_origin() {
  std::lock_guard<std::mutex> lock(mutex);
  origin = nullptr;
}

void collect_times() {
  std::lock_guard<std::mutex> lock(mutex);
  // After a reset, any call would make a new context, which takes longer than most programs do.
  if (pending().empty()) return;
  BesideCapture beside_capture;
  note_any_overlap();
  std::deque<Measurement> running;
  for (const Measurement& measurement : pending()) {
    if (!report(measurement)) running.push_back(measurement);
  }
  pending().swap(running);
}

}  // namespace guard
}  // namespace nvcc_plugin
