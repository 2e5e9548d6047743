// Allocating, freeing and describing memory.
#include "nvcc_plugin/api/memory.h"

#include "call.h"
#include "engine/observer.h"
#include "engine/queue.h"
#include "nvcc_plugin/api/device.h"
#include "nvcc_plugin/engine/builtins.h"
#include "nvcc_plugin/engine/device.h"
#include "nvcc_plugin/engine/memory.h"

using namespace nvcc_plugin;
using api::Call;
using engine::Allocation;
using engine::MemoryKind;

namespace {

constexpr size_t kPitchAlignment = 512;
constexpr unsigned kFromPool = 1u << 31;  // Among an allocation's flags.

// The device's default pool. It gives memory back at once, so it reserves just what is in use.
struct Pool {
  int reuse_policies[cudaMemPoolReuseAllowInternalDependencies + 1] = {0, 1, 1, 1};
  unsigned long long release_threshold = 0;
  unsigned long long used = 0;
  unsigned long long most_used = 0;
} pool;

cudaMemPool_t default_pool() { return reinterpret_cast<cudaMemPool_t>(&pool); }

void count_pool_bytes(long long change) {
  const unsigned long long used = __atomic_add_fetch(&pool.used, change, __ATOMIC_RELAXED);
  if (used > pool.most_used) pool.most_used = used;
}

size_t saturating_product(size_t a, size_t b) {
  size_t product;
  return __builtin_mul_overflow(a, b, &product) ? ~size_t{0} : product;
}

cudaError_t allocate(Call call, void** pointer, size_t size, MemoryKind kind, unsigned flags = 0) {
  if (!(flags & kFromPool)) call.outside_capture();
  if (!call.require(pointer).ok()) return call;
  void* start = size == 0 ? nullptr : engine::allocate(size, kind, flags);
  *pointer = start;
  if (start && flags & kFromPool) count_pool_bytes(size);
  return call.require(start || size == 0, cudaErrorMemoryAllocation);
}

cudaError_t allocate_in_stream(Call call, void** pointer, size_t size, cudaStream_t stream) {
  if (call.in_stream(stream).require(pointer).ok() && size > 0 && engine::capturer()) {
    const auto capture = engine::capturer()->allocate(engine::stream_of(stream), size, pointer);
    if (capture.is_taken) return call.heed(capture.refusal);
  }
  return allocate(call, pointer, size, MemoryKind::device, kFromPool);
}

cudaError_t allocate_rows(Call call, void** pointer, size_t* pitch, size_t width, size_t rows) {
  const size_t units = width / kPitchAlignment + (width % kPitchAlignment != 0);
  const size_t padded = saturating_product(units, kPitchAlignment);
  const cudaError_t error = allocate(call.answer(pitch, padded), pointer,
                                     saturating_product(padded, rows), MemoryKind::device);
  if (!error && *pointer && engine::observer) engine::observer->pitched(*pointer, width, padded);
  return error;
}

const char* why_not_freed(const void* pointer, const Allocation& allocation) {
  if (!allocation) {
    return engine::is_device_address(pointer)
               ? "That memory is not allocated. Was it freed already?"
               : "CUDA did not allocate that pointer, or it was freed already. Memory from malloc "
                 "or new goes to free or delete.";
  }
  if (allocation.symbol) return "That is a variable, not an allocation.";
  if (allocation.start != pointer) return "The pointer is not the start of its allocation.";
  switch (allocation.kind) {
    case MemoryKind::pinned:
      return "Pinned memory goes to cudaFreeHost.";
    case MemoryKind::registered:
      return "Registered memory goes to cudaHostUnregister.";
    case MemoryKind::heap:
      return "Memory that a kernel allocated must be freed by a kernel.";
    default:
      return "Device and managed memory go to cudaFree.";
  }
}

cudaError_t release(Call call, void* pointer, MemoryKind kind,
                    cudaError_t error = cudaErrorInvalidValue) {
  if (!call.ok() || !pointer) return call;
  const Allocation allocation = engine::find_allocation(pointer);
  const bool is_of_kind = allocation.kind == kind ||
                          (kind == MemoryKind::device && allocation.kind == MemoryKind::managed);
  if (is_of_kind && engine::observer) engine::observer->freeing();
  if (!is_of_kind || !engine::release(pointer))
    return call.require(false, error, why_not_freed(pointer, allocation));
  if (allocation.flags & kFromPool) count_pool_bytes(-static_cast<long long>(allocation.size));
  return call;
}

bool is_page_locked(const Allocation& allocation) {
  return allocation.kind == MemoryKind::pinned || allocation.kind == MemoryKind::registered;
}

Call with_page_locked(Call call, const void* pointer) {
  return call.require(
      is_page_locked(engine::find_allocation(pointer)), cudaErrorInvalidValue,
      "The pointer must come from cudaHostAlloc, cudaMallocHost or cudaHostRegister.");
}

Call with_managed(Call call, const void* pointer, size_t size) {
  const Allocation allocation = engine::find_allocation(pointer);
  const size_t bytes_left = allocation.start + allocation.size - static_cast<const char*>(pointer);
  return call.require(allocation.kind == MemoryKind::managed && size <= bytes_left,
                      cudaErrorInvalidValue,
                      "The range must lie within one allocation of managed memory.");
}

Call at_place(Call call, int device) {
  return device == cudaCpuDeviceId ? call : call.on_device(device);
}

int device_of(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeInvalid) return cudaInvalidDeviceId;
  return location.type == cudaMemLocationTypeDevice ? location.id : cudaCpuDeviceId;
}

}  // namespace

void api::reset_memory_pool() { pool = Pool(); }

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return allocate(Call(__func__), pointer, size, MemoryKind::device);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return allocate_rows(Call(__func__), pointer, pitch, width, height);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  const Call call =
      Call(__func__).answer(pointer, cudaPitchedPtr{nullptr, 0, extent.width, extent.height});
  if (!call.ok()) return call;
  return allocate_rows(call, &pointer->ptr, &pointer->pitch, extent.width,
                       saturating_product(extent.height, extent.depth));
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return allocate(
      Call(__func__).require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost), pointer,
      size, MemoryKind::managed);
}

cudaError_t cudaFree(void* pointer) {
  Call call(__func__);
  if (pointer) call.outside_capture();
  return release(engine::on_device() ? call : call.wait_for_device(), pointer, MemoryKind::device);
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  const size_t capacity = engine::device().global_memory, used = engine::allocated_bytes();
  if (available) *available = used < capacity ? capacity - used : 0;
  if (total) *total = capacity;
  return Call(__func__);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const Allocation allocation = engine::find_allocation(pointer);
  void* address = const_cast<void*>(pointer);
  cudaPointerAttributes found = {cudaMemoryTypeDevice, 0, address, nullptr};
  if (!allocation) found = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, address};
  if (is_page_locked(allocation)) found = {cudaMemoryTypeHost, 0, address, address};
  if (allocation.kind == MemoryKind::managed) found = {cudaMemoryTypeManaged, 0, address, address};
  return Call(__func__).answer(attributes, found);
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return allocate(Call(__func__), pointer, size, MemoryKind::pinned);
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return allocate(Call(__func__).require(flags < 2 * cudaHostAllocWriteCombined), pointer, size,
                  MemoryKind::pinned, flags);
}

cudaError_t cudaFreeHost(void* pointer) {
  return release(Call(__func__).outside_capture().wait_for_device(), pointer, MemoryKind::pinned);
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  Call call = Call(__func__).require(pointer && size > 0 && flags < 2 * cudaHostRegisterReadOnly &&
                                     !engine::is_device_address(pointer));
  return call.require(call.ok() && engine::register_host_memory(pointer, size, flags),
                      cudaErrorHostMemoryAlreadyRegistered);
}

cudaError_t cudaHostUnregister(void* pointer) {
  return release(Call(__func__).require(pointer).wait_for_device(), pointer, MemoryKind::registered,
                 cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned flags) {
  return with_page_locked(Call(__func__), host_pointer)
      .require(flags == 0)
      .answer(device_pointer, host_pointer);
}

// With unified addressing, all page-locked memory is mapped.
cudaError_t cudaHostGetFlags(unsigned* flags, void* host_pointer) {
  return with_page_locked(Call(__func__), host_pointer)
      .answer(flags, engine::find_allocation(host_pointer).flags | cudaHostAllocMapped);
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  return allocate_in_stream(Call(__func__), pointer, size, stream);
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t from,
                                    cudaStream_t stream) {
  return allocate_in_stream(Call(__func__).require(from == default_pool()), pointer, size, stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  Call call = Call(__func__).in_stream(stream);
  if (call.ok() && pointer && engine::capturer()) {
    const auto capture = engine::capturer()->free(engine::stream_of(stream), pointer);
    if (capture.is_taken) return call.heed(capture.refusal);
  }
  const Allocation allocation = engine::find_allocation(pointer);
  if (!call.ok() || !pointer || allocation.start != pointer || allocation.symbol ||
      allocation.kind != MemoryKind::device) {
    return release(call, pointer, MemoryKind::device);
  }
  const auto free = [=](const engine::Command& command) {
    engine::announce_use(command, {allocation.start, allocation.size}, true);
    release(call, pointer, MemoryKind::device);
  };
  engine::enqueue(engine::stream_of(stream),
                  engine::command_for(engine::Command::Kind::free, __func__, free));
  return call;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* result, int device) {
  return Call(__func__).on_device(device).answer(result, default_pool());
}
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* result, int device) {
  return Call(__func__).on_device(device).answer(result, default_pool());
}
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t which, size_t) {
  return Call(__func__).require(which == default_pool());
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t which, cudaMemPoolAttr attribute, void* value) {
  Call call = Call(__func__).require(which == default_pool() && value);
  if (!call.ok()) return call;
  if (attribute < cudaMemPoolAttrReleaseThreshold)
    return call.answer(&pool.reuse_policies[attribute], *static_cast<int*>(value));
  const unsigned long long bytes = *static_cast<unsigned long long*>(value);
  if (attribute == cudaMemPoolAttrReleaseThreshold)
    return call.answer(&pool.release_threshold, bytes);
  const bool is_peak =
      attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
  return call.require(is_peak && bytes == 0).answer(&pool.most_used, pool.used);
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t which, cudaMemPoolAttr attribute, void* value) {
  Call call = Call(__func__).require(which == default_pool());
  auto* bytes = static_cast<unsigned long long*>(value);
  switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
      return call.answer(bytes, pool.release_threshold);
    case cudaMemPoolAttrReservedMemCurrent:
    case cudaMemPoolAttrUsedMemCurrent:
      return call.answer(bytes, pool.used);
    case cudaMemPoolAttrReservedMemHigh:
    case cudaMemPoolAttrUsedMemHigh:
      return call.answer(bytes, pool.most_used);
    default:
      return call.answer(static_cast<int*>(value), pool.reuse_policies[attribute]);
  }
}

// Managed memory is in one place here, so these three only check their arguments.
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t size, unsigned) {
  return with_managed(Call(__func__).in_stream(stream), pointer, size);
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, int device,
                                 cudaStream_t stream) {
  return with_managed(at_place(Call(__func__), device).in_stream(stream), pointer, size);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice, int device) {
  const bool uses_place =
      advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
  return with_managed(at_place(Call(__func__), uses_place ? device : 0), pointer, size);
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, cudaMemLocation location,
                                 unsigned, cudaStream_t stream) {
  return cudaMemPrefetchAsync(pointer, size, device_of(location), stream);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return cudaMemAdvise(pointer, size, advice, device_of(location));
}
