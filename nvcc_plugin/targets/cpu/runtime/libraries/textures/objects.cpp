#include "objects.h"

#include <utility>
#include <vector>

#include "engine/allocations.h"
#include "nvcc_plugin/api/device.h"

using namespace nvcc_plugin;
using namespace nvcc_plugin::textures;
using api::Call;

namespace {

constexpr size_t kSlotsPerChunk = 256;
constexpr size_t kSlots = 1 << 20;

// A handle is a slot's number under a count of the objects made so far, so a stale one is
// recognised. Slots never move, since kernels read them while the host makes more.
class Objects {
 public:
  Objects() {
    api::call_at_reset([] {
      Objects& all = engine::singleton<Objects>();
      for (size_t slot = 0; slot < all.used_slots_; ++slot) {
        if (all.at(slot).handle) all.remove(all.at(slot));
      }
    });
  }

  // 0 if there is no room.
  unsigned long long add(Object object) {
    const engine::Lock lock(mutex_);
    if (spare_slots_.empty()) {
      if (used_slots_ == kSlots) return 0;
      if (used_slots_ % kSlotsPerChunk == 0)
        chunks_[used_slots_ / kSlotsPerChunk] = new Object[kSlotsPerChunk];
      spare_slots_.push_back(used_slots_++);
    }
    const size_t slot = spare_slots_.back();
    spare_slots_.pop_back();
    object.handle = ++made_ * kSlots + slot;
    return (at(slot) = object).handle;
  }

  void remove(Object& object) {
    const engine::Lock lock(mutex_);
    spare_slots_.push_back(std::exchange(object.handle, 0) % kSlots);
  }

  Object* find(unsigned long long handle, bool is_surface) {
    const size_t slot = handle % kSlots;
    if (!handle || !chunks_[slot / kSlotsPerChunk]) return nullptr;
    Object& object = at(slot);
    return object.handle == handle && object.is_surface == is_surface ? &object : nullptr;
  }

 private:
  Object& at(size_t slot) { return chunks_[slot / kSlotsPerChunk][slot % kSlotsPerChunk]; }

  engine::Mutex mutex_;
  Object* chunks_[kSlots / kSlotsPerChunk] = {};
  size_t used_slots_ = 0;
  std::vector<size_t> spare_slots_;
  unsigned long long made_ = 0;
};

Objects& objects() { return engine::singleton<Objects>(); }

void view_array(Call& call, Object& object, cudaArray_t handle) {
  if (!require_array(call, handle).start) return;
  const Array array = array_named(handle);
  const cudaExtent size = array.memory.size;
  object.format = require_format(call, array.format);
  object.rows = {array.memory.start, array.memory.pitch(), size.height};
  object.size[0] = size.width, object.size[1] = size.height, object.size[2] = size.depth;
  object.array_flags = array.flags;
}

void view_memory(Call& call, Object& object) {
  const auto& linear = object.resource.res.linear;
  const auto& pitched = object.resource.res.pitch2D;
  const bool is_linear = object.resource.resType == cudaResourceTypeLinear;
  cudaDeviceProp device = {};
  if (!call.ok() || cudaGetDeviceProperties(&device, 0) != cudaSuccess) return;
  object.format = require_format(call, linear.desc);
  object.rows = {linear.devPtr, is_linear ? 0 : pitched.pitchInBytes};
  object.size[0] = is_linear ? linear.sizeInBytes / object.format.bytes() : pitched.width;
  object.size[1] = is_linear ? 1 : pitched.height;
  call.require(bool(engine::find_allocation(linear.devPtr)) ||
                   bool(engine::find_reservation(linear.devPtr)),
               cudaErrorInvalidValue, "devPtr is not device memory.")
      .require(reinterpret_cast<uintptr_t>(linear.devPtr) % device.textureAlignment == 0,
               cudaErrorInvalidValue,
               "devPtr must be a multiple of the device's textureAlignment, 512.");
  if (is_linear) return;
  call.require(pitched.width - 1 < size_t(device.maxTexture2D[0]) &&
               pitched.height - 1 < size_t(device.maxTexture2D[1]))
      .require(pitched.width * object.format.bytes() <= pitched.pitchInBytes, cudaErrorInvalidValue,
               "A row is wider than its pitch. The width counts elements, and the pitch bytes.")
      .require(pitched.pitchInBytes % device.texturePitchAlignment == 0, cudaErrorInvalidValue,
               "The pitch must be a multiple of the device's texturePitchAlignment, 32. "
               "cudaMallocPitch gives such a pitch.");
}

void check_settings(Call& call, const Object& texture) {
  const cudaTextureDesc& settings = texture.settings;
  const bool is_linear = texture.resource.resType == cudaResourceTypeLinear;
  for (const cudaTextureAddressMode mode : settings.addressMode) {
    call.require(is_linear || unsigned(mode) <= cudaAddressModeBorder);
  }
  const bool is_narrow_integer =
      texture.format.kind != cudaChannelFormatKindFloat && texture.format.channel_bytes < 4;
  call.require(unsigned(settings.filterMode) <= cudaFilterModeLinear &&
               unsigned(settings.readMode) <= cudaReadModeNormalizedFloat)
      .require(settings.readMode == cudaReadModeElementType || is_narrow_integer,
               cudaErrorInvalidNormSetting,
               "cudaReadModeNormalizedFloat is only for integers of 8 or 16 bits.")
      .require(is_linear || settings.filterMode == cudaFilterModePoint || texture.gives_floats(),
               cudaErrorInvalidFilterSetting,
               "Linear filtering needs floats, or cudaReadModeNormalizedFloat.");
}

cudaError_t create(Call& call, unsigned long long* handle, const Object& object) {
  if (call.ok()) *handle = objects().add(object);
  return call.require(call.ok() && *handle, cudaErrorMemoryAllocation);
}

Object* require_object(Call& call, unsigned long long handle, bool is_surface) {
  Object* const object = objects().find(handle, is_surface);
  call.require(object, cudaErrorInvalidValue,
               "The object was never created, or has been destroyed.");
  return call.ok() ? object : nullptr;
}

cudaError_t destroy(Call call, unsigned long long handle, bool is_surface) {
  if (Object* object = handle ? require_object(call, handle, is_surface) : nullptr)
    objects().remove(*object);
  return call;
}

cudaError_t answer_resource(Call call, cudaResourceDesc* resource, unsigned long long handle,
                            bool is_surface) {
  const Object* const object = require_object(call, handle, is_surface);
  return object ? call.answer(resource, object->resource) : call;
}

}  // namespace

Object& textures::object_in_kernel(unsigned long long handle, bool is_surface) {
  if (Object* object = objects().find(handle, is_surface)) return *object;
  engine::raise_fault(
      engine::Status::illegal_address,
      is_surface ? "It used a surface object that was never created, or has been destroyed."
                 : "It read a texture object that was never created, or has been destroyed.");
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* handle, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* settings, decltype(nullptr)) {
  Call call(__func__);
  if (!call.require(handle && resource && settings).ok()) return call;
  Object texture;
  texture.resource = *resource;
  texture.settings = *settings;
  if (resource->resType == cudaResourceTypeArray) {
    view_array(call, texture, resource->res.array.array);
  } else {
    call.require(resource->resType == cudaResourceTypeLinear ||
                 resource->resType == cudaResourceTypePitch2D);
    view_memory(call, texture);
  }
  check_settings(call, texture);
  return create(call, handle, texture);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* handle, const cudaResourceDesc* resource) {
  Call call(__func__);
  if (!call.require(handle && resource).ok()) return call;
  Object surface;
  surface.is_surface = true;
  surface.resource = *resource;
  call.require(resource->resType == cudaResourceTypeArray, cudaErrorInvalidValue,
               "A surface needs a CUDA array.");
  view_array(call, surface, resource->res.array.array);
  return create(call, handle, surface);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return destroy(Call(__func__), texture, false);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return destroy(Call(__func__), surface, true);
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t texture) {
  return answer_resource(Call(__func__), resource, texture, false);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t surface) {
  return answer_resource(Call(__func__), resource, surface, true);
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* settings, cudaTextureObject_t handle) {
  Call call(__func__);
  const Object* const texture = require_object(call, handle, false);
  return texture ? call.answer(settings, texture->settings) : call;
}
