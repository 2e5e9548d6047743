// Preloaded before the real shared runtime, this plays a GPU on which launches succeed, so that the
// guard's other half can be tested. It prints the calls that matter to a test.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace {

struct Dim3 {
  unsigned x, y, z;
};

constexpr unsigned kFaultingBlock = 13;
constexpr int kIllegalAddress = 700;

int last_error;
int sticky_error;
int pending_fault;
bool capturing;
float clock_milliseconds;
Dim3 pushed_grid, pushed_block;
void* pushed_stream;

int launch(Dim3 block) {
  puts("launch");
  if (sticky_error) return last_error = sticky_error;
  if (block.x > 1024) return last_error = 9;
  if (block.x == kFaultingBlock) pending_fault = kIllegalAddress;
  clock_milliseconds += block.x;
  return 0;
}

int wait() {
  if (pending_fault) last_error = sticky_error = pending_fault;
  return sticky_error;
}

// Only for the tests that ask.
int tell(const char* word) { return getenv("TELL") && puts(word) < 0; }

}  // namespace

extern "C" {

int __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t, void* stream) {
  return pushed_grid = grid, pushed_block = block, pushed_stream = stream, 0;
}
int __cudaPopCallConfiguration(Dim3* grid, Dim3* block, size_t* shared, void** stream) {
  return *grid = pushed_grid, *block = pushed_block, *shared = 0, *stream = pushed_stream, 0;
}
int __cudaGetKernel(const char** handle, const char* stub) { return *handle = stub + 1, 0; }
int __cudaLaunchKernel(void*, Dim3, Dim3 block, void**, size_t, void*) { return launch(block); }
int cudaLaunchKernel(void*, Dim3, Dim3 block, void**, size_t, void*) { return launch(block); }

int cudaDeviceSynchronize() {
  puts("synchronize");
  return wait();
}
int cudaMemcpy(void*, const void*, size_t, int) { return wait(); }
int cudaMemcpy3D(const void*) { return wait(); }
int cudaFree(void*) { return wait(); }
int cudaStreamSynchronize(void*) { return wait(); }
int cudaEventSynchronize(void*) { return wait(); }
int cudaStreamCreateWithFlags(char** stream, unsigned) { return *stream = new char, 0; }
int cudaGraphLaunch(void*, void*) { return pending_fault = kIllegalAddress, 0; }
int cudaDeviceReset() { return sticky_error = pending_fault = tell("reset"); }
int cudaFuncGetAttributes(void*, const void*) { return tell("load"); }
int cudaDeviceSetLimit(int, size_t error) { return error; }
int cudaPeekAtLastError() { return last_error; }
int cudaGetLastError() {
  const int error = last_error;
  last_error = sticky_error;
  return error;
}
int cudaGetDevice(int* device) { return *device = 0; }
int cudaSetDevice(int) { return 0; }
int cudaDeviceSetCacheConfig(int) { return last_error = 1; }

int cudaThreadExchangeStreamCaptureMode(int*) { return tell("context"); }
int cudaStreamBeginCapture(void*, int) { return capturing = true, 0; }
int cudaStreamIsCapturing(void*, int* status) { return *status = capturing, 0; }
int cudaEventCreate(float** event) { return *event = new float, 0; }
int cudaEventDestroy(float* event) { return delete event, 0; }
int cudaEventRecord(float* event, void*) {
  puts("record");
  return *event = clock_milliseconds, 0;
}
int cudaEventElapsedTime(float* elapsed, float* start, float* stop) {
  return *elapsed = *stop - *start, 0;
}

int cudaGetDeviceProperties(void*, int) { return 0; }
int cudaDeviceGetAttribute(int* value, int attribute, int) { return *value = 1000 + attribute, 0; }

struct Location {
  int type, id;
};
int cudaMemPrefetchAsync(void*, size_t, Location to, unsigned, void*) {
  return printf("prefetch to type %d, id %d\n", to.type, to.id), 0;
}

}  // extern "C"
