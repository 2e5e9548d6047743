// The simulated device's properties and settings.
#include "nvcc_plugin/api/device.h"

#include <stdio.h>

#include "call.h"
#include "containers/vector.h"
#include "engine/queue.h"
#include "events.h"
#include "nvcc_plugin/api/kernels.h"
#include "nvcc_plugin/engine/device.h"
#include "nvcc_plugin/engine/memory.h"

using namespace nvcc_plugin;
using api::Call;

namespace {

// Kept so that a program reads back what it set. Only the heap and printf heed their sizes.
struct Settings {
  unsigned flags = cudaDeviceScheduleAuto;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  size_t limits[cudaLimitPersistingL2CacheSize + 1] = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};
} settings;

struct ResetSteps : Vector<void (*)()> {
  engine::Mutex mutex;
};

void describe_limits(cudaDeviceProp& device) {
  const engine::Device& limits = engine::device();
  device.major = limits.major;
  device.minor = limits.minor;
  device.multiProcessorCount = limits.multiprocessors;
  device.maxThreadsPerBlock = limits.max_threads_per_block;
  device.maxThreadsPerMultiProcessor = limits.max_threads_per_multiprocessor;
  device.maxBlocksPerMultiProcessor = limits.max_blocks_per_multiprocessor;
  for (int axis = 0; axis < 3; ++axis) {
    device.maxThreadsDim[axis] = limits.max_block[axis];
    device.maxGridSize[axis] = limits.max_grid[axis];
  }
  device.totalGlobalMem = limits.global_memory;
  device.totalConstMem = limits.constant_memory;
  device.sharedMemPerBlock = limits.shared_per_block;
  device.sharedMemPerBlockOptin = limits.shared_per_block_optin;
  device.sharedMemPerMultiprocessor = limits.shared_per_multiprocessor;
}

// A T4's, so that a program's sums and divisions come out as they do on one.
void describe_hardware(cudaDeviceProp& device) {
  device.warpSize = 32;
  device.regsPerBlock = device.regsPerMultiprocessor =
      engine::device().registers_per_multiprocessor;
  device.clockRate = api::kClockKilohertz;
  device.singleToDoublePrecisionPerfRatio = 32;
  device.memoryClockRate = 5001000;
  device.memoryBusWidth = 256;
  device.l2CacheSize = 4 << 20;
  if (engine::device().major >= 8) {
    device.persistingL2CacheMaxSize = device.l2CacheSize / 4 * 3;
    device.accessPolicyMaxWindowSize = 128 << 20;
  }
  device.memPitch = 2147483647;
  device.asyncEngineCount = 3;
  device.pciDeviceID = 4;
  device.textureAlignment = device.surfaceAlignment = 512;
  device.texturePitchAlignment = 32;
  device.maxTexture1D = device.maxTexture2D[0] = 131072;
  device.maxTexture2D[1] = 65536;
  device.maxTexture3D[0] = device.maxTexture3D[1] = device.maxTexture3D[2] = 16384;
  device.maxTexture1DLayered[0] = device.maxTexture2DLayered[0] = device.maxTexture2DLayered[1] =
      32768;
  device.maxTexture1DLayered[1] = device.maxTexture2DLayered[2] = 2048;
}

void describe_features(cudaDeviceProp& device) {
  device.ECCEnabled = device.globalL1CacheSupported = device.localL1CacheSupported = 1;
  device.canMapHostMemory = device.unifiedAddressing = device.memoryPoolsSupported = 1;
  device.managedMemory = device.concurrentManagedAccess = 1;
  device.hostRegisterSupported = device.canUseHostPointerForRegisteredMem = 1;
  device.deviceOverlap = device.concurrentKernels = device.streamPrioritiesSupported = 1;
  device.computePreemptionSupported = device.cooperativeLaunch = 1;
}

cudaDeviceProp properties() {
  cudaDeviceProp device = {"CPU (simulating a CUDA device)"};
  describe_limits(device);
  describe_hardware(device);
  describe_features(device);
  return device;
}

bool is_limit(cudaLimit limit) { return unsigned(limit) <= cudaLimitPersistingL2CacheSize; }

cudaError_t refuse_peer(const char* name, cudaError_t error) {
  return Call(name).require(false, error, "There is one device, so it has no peer.");
}

}  // namespace

void api::call_at_reset(void (*forget)()) {
  ResetSteps& steps = engine::singleton<ResetSteps>();
  const engine::Lock lock(steps.mutex);
  steps.push_back(forget);
}

size_t engine::thread_stack_bytes() { return settings.limits[cudaLimitStackSize]; }
size_t engine::printf_buffer_bytes() { return settings.limits[cudaLimitPrintfFifoSize]; }

cudaError_t cudaDriverGetVersion(int* version) {
  return Call(__func__).answer(version, CUDART_VERSION);
}
cudaError_t cudaRuntimeGetVersion(int* version) {
  return Call(__func__).answer(version, CUDART_VERSION);
}
cudaError_t cudaGetDeviceCount(int* count) { return Call(__func__).answer(count, 1); }
cudaError_t cudaGetDevice(int* device) { return Call(__func__).answer(device, 0); }
cudaError_t cudaSetDevice(int device) { return Call(__func__).on_device(device); }
cudaError_t cudaInitDevice(int device, unsigned, unsigned) {
  return Call(__func__).on_device(device);
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return Call(__func__).require(wanted).answer(device, 0);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* result, int device) {
  return Call(__func__).on_device(device).answer(result, properties());
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const cudaDeviceProp all = properties();
  Call call = Call(__func__).on_device(device);
  switch (attribute) {
#define NVCC_PLUGIN_ATTRIBUTE(name, number, member) \
  case name:                                        \
    return call.answer(value, all.member);
#include "nvcc_plugin/api/device_attributes.def"
#undef NVCC_PLUGIN_ATTRIBUTE
  }
  return call.require(false);
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int capacity, int device) {
  const Call call = Call(__func__).on_device(device).require(text && capacity > 0);
  const cudaDeviceProp all = properties();
  if (call.ok())
    snprintf(text, capacity, "%04x:%02x:%02x.0", all.pciDomainID, all.pciBusID, all.pciDeviceID);
  return call;
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return Call(__func__)
      .require(flags <= 0xff && __builtin_popcount(flags & cudaDeviceScheduleMask) <= 1)
      .answer(&settings.flags, flags);
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return Call(__func__).answer(flags, settings.flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  const Call call = Call(__func__).require(is_limit(limit), cudaErrorUnsupportedLimit);
  if (!call.ok()) return call;
  settings.limits[limit] = value;
  if (limit == cudaLimitMallocHeapSize) engine::set_heap_limit(value);
  return call;
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  Call call = Call(__func__).require(is_limit(limit), cudaErrorUnsupportedLimit);
  return call.ok() ? call.answer(value, settings.limits[limit]) : call;
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return Call(__func__).answer(&settings.cache, preference);
}
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return Call(__func__).answer(preference, settings.cache);
}

cudaError_t cudaCtxResetPersistingL2Cache() { return Call(__func__); }

// Banks are four bytes wide on every GPU since Maxwell, whatever is asked for.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return Call(__func__); }
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return Call(__func__).answer(banks, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return Call(__func__).on_device(device).on_device(peer).answer(can_access, 0);
}
cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) {
  return refuse_peer(__func__, cudaErrorInvalidDevice);
}
cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return refuse_peer(__func__, peer == 0 ? cudaErrorPeerAccessNotEnabled : cudaErrorInvalidDevice);
}
cudaError_t cudaDeviceGetP2PAttribute(int*, cudaDeviceP2PAttr, int, int) {
  return refuse_peer(__func__, cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceSynchronize() {
  Call call(__func__);
  if (engine::capturer()) call.heed(engine::capturer()->forbid_device_wait());
  return call.wait_for_device();
}

cudaError_t cudaDeviceReset() {
  engine::wait_for_device();
  nvcc_plugin_before_reset();
  for (const auto forget : engine::singleton<ResetSteps>()) forget();
  engine::reset_device();
  api::forget_fault();
  api::destroy_streams_and_events();
  api::reset_memory_pool();
  settings = Settings();
  engine::set_heap_limit(settings.limits[cudaLimitMallocHeapSize]);
  return cudaSuccess;
}
