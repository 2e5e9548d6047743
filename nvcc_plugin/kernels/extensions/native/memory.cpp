// New tensors, and copies into them.
#include "storage.h"

namespace at {
namespace {

namespace copying = nvcc_plugin::copying;

Tensor made(IntArrayRef sizes, const Sizes& strides, TensorOptions options) {
  const ScalarType dtype = options.dtype().dtype;
  size_t bytes = elementSize(dtype);
  for (const int64_t size : sizes) {
    TORCH_CHECK(size >= 0, "Trying to create tensor with negative dimension ", size, ": ", sizes);
    TORCH_CHECK(!__builtin_mul_overflow(bytes, size, &bytes), "Storage size overflowed: ", sizes);
  }
  TORCH_CHECK(!options.wants_grad || isFloatingType(dtype),
              "Only Tensors of floating point dtype can require gradients");
  if (options.device().is_cuda()) cuda::CUDAGuard{options.device()};
  const auto storage = std::make_shared<Storage>(bytes, options.device().is_cuda());
  return Tensor(new TensorImpl{storage, dtype, 0, sizes.vec(), strides, options.wants_grad});
}

TensorOptions merged(const Tensor& base, TensorOptions options) {
  if (!options.has_dtype) options = options.dtype(base.scalar_type());
  return options.has_device ? options : options.device(base.device());
}

// A copy keeps the order of the dimensions in memory. A stride of 0 says nothing about it.
Sizes strides_like(const Tensor& other) {
  if (is_dense(other)) return other.strides().vec();
  Sizes order(other.dim()), strides(other.dim());
  std::iota(order.rbegin(), order.rend(), 0);
  for (int64_t next = 1; next < other.dim(); ++next) {
    for (int64_t before = next - 1, at = next; before >= 0; --before) {
      const int64_t inner = other.stride(order[before]), outer = other.stride(order[at]);
      if (!inner || !outer) continue;
      if (inner < outer) break;
      if (inner > outer || other.size(order[before]) > other.size(order[at])) {
        std::swap(order[before], order[std::exchange(at, before)]);
      }
    }
  }
  int64_t step = 1;
  for (const int64_t dim : order) strides[dim] = std::exchange(step, step * other.size(dim));
  return strides;
}

size_t span_bytes(const Tensor& tensor) {
  int64_t last = 0;
  for (int64_t i = 0; i < tensor.dim(); ++i) last += (tensor.size(i) - 1) * tensor.stride(i);
  return (last + 1) * tensor.element_size();
}

// The same elements and strides, in other memory.
Tensor mirror(const Tensor& tensor, bool is_on_device, bool is_filled = true) {
  const TensorImpl& own = tensor.impl();
  const auto storage = std::make_shared<Storage>(span_bytes(tensor), is_on_device);
  if (is_filled) transfer(storage->start, tensor.data_ptr(), storage->bytes);
  return Tensor(new TensorImpl{storage, own.dtype, 0, own.sizes, own.strides});
}

copying::Plan plan_for(const Tensor& to, const Tensor& from) {
  TORCH_CHECK(to.dim() <= copying::kMostDims,
              "nvcc-plugin copies tensors of at most 16 dimensions.");
  copying::Plan plan = {{static_cast<char*>(to.data_ptr()), int(to.scalar_type()), {}},
                        {static_cast<char*>(from.data_ptr()), int(from.scalar_type()), {}},
                        to.numel(),
                        to.dim(),
                        {}};
  for (int64_t i = 0; i < to.dim(); ++i) {
    plan.sizes[i] = to.size(i), plan.to.strides[i] = to.stride(i),
    plan.from.strides[i] = from.stride(i);
  }
  return plan;
}

void copy_elements(const Tensor& to, const Tensor& from) {
#ifndef __NVCC_PLUGIN_CPU__
  if (to.is_cuda()) {
    const Tensor source = from.is_cuda() ? from : mirror(from, true);
    copying::copy_on_device(plan_for(to, source), setting.stream);
    return C10_CUDA_KERNEL_LAUNCH_CHECK();
  }
#endif
  const Tensor source = from.is_cuda() ? mirror(from, false) : from;
  const Tensor target = to.is_cuda() ? mirror(to, false, !is_dense(to)) : to;
  const copying::Plan plan = plan_for(target, source);
  for (int64_t index = 0; index < plan.count; ++index) copying::copy_element(plan, index);
  if (to.is_cuda()) transfer(to.data_ptr(), target.data_ptr(), span_bytes(to));
}

Tensor& written(const Tensor& tensor) {
  const TensorImpl& own = tensor.impl();
  own.storage->is_modified = true;
  // The argument's old values then no longer count towards a gradient.
  *own.has_recorded_write |= own.storage->argument >= 0 && tensor.requires_grad();
  return const_cast<Tensor&>(tensor);
}

}  // namespace

Setting setting;

Storage::Storage(size_t bytes, bool is_on_device) : bytes(bytes), is_on_device(is_on_device) {
  if (!bytes) return;
  owner = !is_on_device ? heap : setting.allocator ? pytorch : runtime;
  if (owner == heap) start = static_cast<char*>(aligned_alloc(64, (bytes + 63) / 64 * 64));
  if (owner == pytorch) start = setting.allocator(Service::allocate, bytes);
  if (owner == runtime && cudaMalloc(&start, bytes) != cudaSuccess) cudaGetLastError();
  if (!start) fail("OutOfMemoryError", str("Out of memory. Tried to allocate ", bytes, " bytes."));
}

Storage::~Storage() {
  if (owner == heap) free(start);
  if (owner == runtime) cudaFree(start);
  if (owner == pytorch && setting.allocator) setting.allocator(Service::release, int64_t(start));
}

bool is_dense(const Tensor& tensor) {
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (int64_t i = 0; i < tensor.dim(); ++i) {
    if (tensor.size(i) > 1) axes.emplace_back(tensor.stride(i), tensor.size(i));
  }
  std::sort(axes.begin(), axes.end());
  int64_t filled = 1;
  for (const auto& [stride, size] : axes) {
    if (stride != std::exchange(filled, filled * size)) return !tensor.numel();
  }
  return true;
}

void transfer(void* to, const void* from, size_t bytes) {
  if (!bytes) return;
  C10_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, setting.stream));
  C10_CUDA_CHECK(cudaStreamSynchronize(setting.stream));
}

Tensor& Tensor::copy_(const Tensor& source, bool) const {
  const Tensor from = source.expand(sizes());
  *impl().has_recorded_write |= source.requires_grad() && is_floating_point();
  if (!numel()) return written(*this);
  for (int64_t i = 0; i < dim(); ++i) {
    TORCH_CHECK(stride(i) || size(i) == 1,
                "unsupported operation: more than one element of the written-to tensor refers to a "
                "single memory location.");
  }
  const bool are_alike = dtype() == from.dtype() && strides() == from.strides() && is_dense(*this);
  const auto gap = static_cast<char*>(data_ptr()) - static_cast<char*>(from.data_ptr());
  if (!gap && strides() == from.strides()) return written(*this);
  const bool overlaps = -int64_t(nbytes()) < gap && gap < int64_t(source.nbytes());
  TORCH_CHECK(!(overlaps && is_dense(*this) && is_dense(source)),
              "unsupported operation: some elements of the input tensor and the written-to tensor "
              "refer to a single memory location.");
  if (are_alike && is_cuda() && from.is_cuda()) {
    C10_CUDA_CHECK(cudaMemcpyAsync(data_ptr(), from.data_ptr(), nbytes(), cudaMemcpyDeviceToDevice,
                                   setting.stream));
  } else if (are_alike && (is_cuda() || from.is_cuda())) {
    transfer(data_ptr(), from.data_ptr(), nbytes());
  } else {
    copy_elements(*this, from);
  }
  return written(*this);
}

Tensor& Tensor::fill_(const Scalar& value) const {
  value.require_fit(scalar_type());
  if (!numel()) return written(*this);
  if (is_cuda() && is_dense(*this) && !value.toDouble() && !std::signbit(value.toDouble())) {
    C10_CUDA_CHECK(cudaMemsetAsync(data_ptr(), 0, nbytes(), setting.stream));
  } else {
    const Tensor one = empty({}, value.type() == kDouble ? kDouble : kLong);
    if (value.type() == kDouble) {
      *one.data_ptr<double>() = value.toDouble();
    } else {
      *one.data_ptr<int64_t>() = value.toLong();
    }
    copy_elements(*this, one.expand(sizes()));
  }
  return written(*this);
}

Tensor& Tensor::zero_() const { return fill_(0); }
Tensor& Tensor::operator=(const Tensor& other) && { return copy_(other); }
Tensor& Tensor::operator=(const Scalar& value) && { return fill_(value); }

Scalar Tensor::item() const {
  TORCH_CHECK(numel() == 1, "a Tensor with ", numel(), " elements cannot be converted to Scalar");
  if (is_floating_point()) return *to(kCPU, kDouble).data_ptr<double>();
  const int64_t whole = *to(kCPU, kLong).data_ptr<int64_t>();
  return dtype() == kBool ? Scalar(whole != 0) : Scalar(whole);
}

Tensor Tensor::contiguous(MemoryFormat) const {
  return is_contiguous() ? *this : new_empty(sizes()).copy_(*this);
}

Tensor Tensor::clone() const { return empty_like(*this).copy_(*this); }

Tensor Tensor::to(TensorOptions wanted, bool, bool copy) const {
  wanted = merged(*this, wanted);
  if (wanted.device().is_cuda()) cuda::CUDAGuard{wanted.device()};
  const bool is_so = wanted.dtype() == dtype() && wanted.device().is_cuda() == is_cuda();
  return is_so && !copy ? *this : empty_like(*this, wanted).copy_(*this);
}

Tensor Tensor::new_empty(IntArrayRef sizes, TensorOptions options) const {
  return empty(sizes, merged(*this, options));
}

Tensor Tensor::new_zeros(IntArrayRef sizes, TensorOptions options) const {
  return new_empty(sizes, options).zero_();
}

Tensor empty(IntArrayRef sizes, TensorOptions options) {
  return made(sizes, contiguous_strides(sizes), options);
}

Tensor zeros(IntArrayRef sizes, TensorOptions options) { return empty(sizes, options).zero_(); }
Tensor ones(IntArrayRef sizes, TensorOptions options) { return empty(sizes, options).fill_(1); }

Tensor full(IntArrayRef sizes, const Scalar& value, TensorOptions options) {
  const bool follows_value = !options.has_dtype && value.type() != kDouble;
  return empty(sizes, follows_value ? options.dtype(value.type()) : options).fill_(value);
}

Tensor empty_like(const Tensor& other, TensorOptions options) {
  return made(other.sizes(), strides_like(other), merged(other, options));
}

Tensor zeros_like(const Tensor& other, TensorOptions options) {
  return full_like(other, 0, options);
}
Tensor ones_like(const Tensor& other, TensorOptions options) {
  return full_like(other, 1, options);
}

Tensor full_like(const Tensor& other, const Scalar& value, TensorOptions options) {
  return empty_like(other, options).fill_(value);
}

}  // namespace at
