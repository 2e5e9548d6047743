#include "requests.h"

#include <stdarg.h>
#include <stdio.h>

#include "engine/allocations.h"
#include "engine/queue.h"
#include "nvcc_plugin/engine/builtins.h"

namespace nvcc_plugin::api {
namespace {

bool is_empty(cudaExtent box) { return box.width == 0 || box.height == 0 || box.depth == 0; }

[[gnu::format(printf, 2, 3)]] void refuse(Call& call, const char* format, ...) {
  char detail[400];
  va_list values;
  va_start(values, format);
  vsnprintf(detail, sizeof detail, format, values);
  va_end(values);
  call.require(false, cudaErrorInvalidValue, detail);
}

// A graph may name memory that one of its nodes will allocate.
engine::Allocation memory_at(const Request& request, const void* address) {
  const engine::Allocation allocation = engine::find_allocation(address);
  if (allocation) return allocation;
  const bool is_for_graph = request.node || engine::is_capturing(engine::stream_of(request.stream));
  return is_for_graph ? engine::find_reservation(address) : allocation;
}

// With unified addressing a GPU accepts device memory where the direction says "host", but not
// ordinary host memory where it says "device". `advice` is null unless the side is the device's.
void check_side(Request& request, const char* side, const Rows& rows, cudaExtent box,
                const char* advice) {
  Call& call = request.call;
  call.require(box.height == 1 || box.width <= rows.pitch, cudaErrorInvalidPitchValue,
               "A row is wider than its pitch. Both are counted in bytes.");
  const engine::Allocation allocation = memory_at(request, rows.start);
  const size_t bytes_left = allocation.start + allocation.size - rows.start;
  if (!rows.start) {
    refuse(call, "The %s is a null pointer.", side);
  } else if (!allocation && engine::is_device_address(rows.start)) {
    if (const engine::Allocation meant = engine::allocation_overshot(rows.start)) {
      return refuse(call, "The %s starts %td bytes into an allocation which has only %zu.", side,
                    rows.start - meant.start, meant.size);
    }
    refuse(call, "The %s is device memory that was freed, or lies outside any allocation.", side);
  } else if (!allocation && advice && !engine::on_device()) {
    refuse(call, "The %s is not device memory. %s", side, advice);
  } else if (allocation && allocation.kind == engine::MemoryKind::heap && !engine::on_device()) {
    refuse(call, "The %s comes from malloc or new in a kernel, which only kernels may use.", side);
  } else if (allocation && rows.span(box) > bytes_left) {
    refuse(call, "It needs %zu bytes of the %s, which has only %zu.", rows.span(box), side,
           bytes_left);
  }
}

bool is_pageable(const Rows& rows) { return !engine::find_allocation(rows.start); }

bool is_device_only(const Rows& rows) {
  const engine::Allocation memory = engine::find_allocation(rows.start);
  return memory &&
         (memory.kind == engine::MemoryKind::device || memory.kind == engine::MemoryKind::symbol);
}

// The rules are those of "API synchronization behavior", in CUDA's manual of the runtime.
bool waits_for(const Request& request, const Movement& movement) {
  if (request.is_async) return !movement.is_fill() && is_pageable(movement.to);
  return !is_device_only(movement.to) || (!movement.is_fill() && !is_device_only(movement.from));
}

cudaError_t issue(Request request, const Movement& movement) {
  Call& call = request.call;
  engine::Command* const command = new TransferCommand(call.name(), movement);
  if (request.node) return *request.node = command, call;
  const engine::Stream stream = engine::stream_of(request.stream);
  const bool waits =
      engine::is_capturing(stream) ? !request.is_async : waits_for(request, movement);
  const bool reads_pageable = !movement.is_fill() && is_pageable(movement.from);
  call.heed((reads_pageable ? engine::enqueue_and_finish : engine::enqueue)(stream, command));
  if (!waits || !call.ok()) return call;
  // A fill does not show an earlier kernel's fault.
  return movement.is_fill() ? call.heed(engine::wait_for_stream(stream))
                            : call.wait_for_stream(request.stream);
}

// Even a blocking copy that is refused, or that does not wait, shows an earlier kernel's fault.
Call& collect_if_blocking(Request& request) {
  return request.is_async ? request.call : request.call.collect_results();
}

// One side of a cudaMemcpy3DParms. Along x, a position in an array counts its elements.
Rows rows_of(Call& call, const ArrayMemory& array, const cudaPitchedPtr& memory, cudaPos corner,
             cudaExtent box) {
  if (!array.start) return {memory, corner};
  call.require(!memory.ptr, cudaErrorInvalidValue,
               "Give each side an array or a pointer, and leave the other null.");
  return rows_in(call, array, {corner.x * array.element_bytes, corner.y, corner.z}, box);
}

}  // namespace

ArrayMemory (*find_array)(cudaArray_const_t);

ArrayMemory require_array(Call& call, cudaArray_const_t array) {
  const ArrayMemory memory = find_array ? find_array(array) : ArrayMemory();
  call.require(memory.start, cudaErrorInvalidResourceHandle,
               "The array was never allocated, or has been freed.");
  return memory;
}

Rows rows_in(Call& call, const ArrayMemory& array, cudaPos corner, cudaExtent box) {
  const auto fits = [](size_t start, size_t length, size_t size) {
    return start <= size && length <= size - start;
  };
  if (!fits(corner.x, box.width, array.pitch()) || !fits(corner.y, box.height, array.size.height) ||
      !fits(corner.z, box.depth, array.size.depth)) {
    refuse(call,
           "The copy goes outside the array, which has %zu x %zu x %zu elements of %zu bytes.",
           array.size.width, array.size.height, array.size.depth, array.element_bytes);
  }
  return {{array.start, array.pitch(), array.size.width, array.size.height}, corner};
}

cudaError_t copy_box(Request request, Rows to, Rows from, cudaExtent box, cudaMemcpyKind kind) {
  Call& call = collect_if_blocking(request);
  call.require(unsigned(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (!call.ok() || is_empty(box)) return call;
  const char* advice =
      "Check the direction, and that the destination comes first. A __device__ or __constant__ "
      "variable needs cudaMemcpyToSymbol or cudaMemcpyFromSymbol.";
  const bool within_device = kind == cudaMemcpyDeviceToDevice;
  check_side(request, "destination", to, box,
             within_device || kind == cudaMemcpyHostToDevice ? advice : nullptr);
  check_side(request, "source", from, box,
             within_device || kind == cudaMemcpyDeviceToHost ? advice : nullptr);
  return call.ok() ? issue(request, {to, from, box, kind}) : call;
}

cudaError_t copy_line(Request request, void* to, const void* from, size_t size,
                      cudaMemcpyKind kind) {
  return copy_box(request, {to, size}, {from, size}, {size, 1, 1}, kind);
}

cudaError_t copy_volume(Request request, const cudaMemcpy3DParms* copy) {
  Call& call = request.call;
  if (!call.require(copy).ok()) return call;
  const ArrayMemory to = copy->dstArray ? require_array(call, copy->dstArray) : ArrayMemory();
  const ArrayMemory from = copy->srcArray ? require_array(call, copy->srcArray) : ArrayMemory();
  call.require(!to.start || !from.start || to.element_bytes == from.element_bytes,
               cudaErrorInvalidValue, "The two arrays' elements must be of one size.");
  cudaExtent box = copy->extent;
  box.width *= to.start ? to.element_bytes : from.start ? from.element_bytes : 1;
  const Rows to_rows = rows_of(call, to, copy->dstPtr, copy->dstPos, box);
  const Rows from_rows = rows_of(call, from, copy->srcPtr, copy->srcPos, box);
  return copy_box(request, to_rows, from_rows, box, copy->kind);
}

cudaError_t fill_box(Request request, Rows to, Pattern pattern, cudaExtent box) {
  Call& call = request.call;
  if (!call.ok() || is_empty(box)) return call;
  call.require(box.height == 1 || box.width <= to.pitch);
  check_side(request, "destination", to, box, "Use memset for host memory.");
  return call.ok() ? issue(request, {to, {nullptr, 0}, box, cudaMemcpyDefault, pattern}) : call;
}

engine::Allocation require_symbol(Call& call, const void* symbol) {
  const engine::Allocation behind = engine::variable_behind(symbol);
  if (behind && engine::host_stand_in(behind.start) == symbol) return behind;
  const engine::Allocation variable = engine::find_allocation(symbol);
  call.require(variable.symbol && variable.start == symbol, cudaErrorInvalidSymbol,
               "Pass a __device__ or __constant__ variable itself, with no & and no quotes.");
  return variable;
}

cudaError_t copy_symbol(Request request, const void* symbol, const void* other, size_t size,
                        size_t offset, cudaMemcpyKind kind, cudaMemcpyKind own_kind) {
  Call& call = collect_if_blocking(request);
  if (size == 0) return call;
  const engine::Allocation variable = require_symbol(call, symbol);
  call.require(kind == own_kind || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
               cudaErrorInvalidMemcpyDirection);
  if (offset > variable.size || size > variable.size - offset) {
    if (call.ok())
      refuse(call, "It needs %zu bytes of `%s`, which has only %zu.", offset + size,
             variable.symbol, variable.size);
    return call;
  }
  if (kind == cudaMemcpyDeviceToDevice)
    check_side(request, "other side", {other, size}, {size, 1, 1}, "Check the direction.");
  char* part = variable.start + offset;
  return own_kind == cudaMemcpyHostToDevice
             ? copy_line(request, part, other, size, cudaMemcpyDefault)
             : copy_line(request, const_cast<void*>(other), part, size, cudaMemcpyDefault);
}

}  // namespace nvcc_plugin::api
