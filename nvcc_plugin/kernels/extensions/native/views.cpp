// What a tensor says of itself, and the tensors that share its memory.
#include "storage.h"

namespace at {
namespace {

int64_t product(IntArrayRef sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies<>());
}

// Most operators let a tensor of no dimensions count as one of one.
int64_t wrapped(int64_t dim, int64_t rank) {
  rank = std::max<int64_t>(rank, 1);
  TORCH_CHECK_INDEX(-rank <= dim && dim < rank,
                    "Dimension out of range (expected to be in range of [", -rank, ", ", rank - 1,
                    "], but got ", dim, ")");
  return dim < 0 ? dim + rank : dim;
}

int64_t existing(int64_t dim, int64_t rank) {
  TORCH_CHECK_INDEX(rank, "Dimension specified as ", dim, " but tensor has no dimensions");
  return wrapped(dim, rank);
}

Tensor viewed(const Tensor& base, Sizes sizes, Sizes strides, int64_t shift = 0) {
  const TensorImpl& own = base.impl();
  const Tensor view(new TensorImpl{own.storage, own.dtype, own.offset + shift, sizes, strides});
  view.impl().has_history = base.requires_grad();
  view.impl().has_recorded_write = own.has_recorded_write;
  return view;
}

Tensor alias(const Tensor& base) { return viewed(base, base.sizes().vec(), base.strides().vec()); }

Sizes without(IntArrayRef values, int64_t dim) {
  Sizes rest = values.vec();
  return rest.erase(rest.begin() + dim), rest;
}

Sizes inferred(IntArrayRef wanted, int64_t count) {
  Sizes sizes = wanted.vec();
  const auto open = std::find(sizes.begin(), sizes.end(), -1);
  if (open != sizes.end()) {
    *open = 1;
    TORCH_CHECK(product(sizes), "cannot reshape tensor of ", count, " elements into shape ",
                wanted);
    *open = count / product(sizes);
  }
  const bool has_negative = std::any_of(sizes.begin(), sizes.end(), [](auto n) { return n < 0; });
  TORCH_CHECK(
      !has_negative && product(sizes) == count && std::count(wanted.begin(), wanted.end(), -1) < 2,
      "shape '", wanted, "' is invalid for input of size ", count);
  return sizes;
}

// Each run of dimensions that is contiguous in itself may be cut up anew.
optional<Sizes> view_strides(const Tensor& base, const Sizes& sizes) {
  const IntArrayRef old = base.sizes(), steps = base.strides();
  if (old.empty() || !base.numel()) return old == sizes ? steps.vec() : contiguous_strides(sizes);
  Sizes strides(sizes.size());
  int64_t next = sizes.size() - 1, step = steps.back(), held = 1, used = 1;
  for (int64_t dim = old.size() - 1; dim >= 0; --dim) {
    held *= old[dim];
    if (dim && (old[dim - 1] == 1 || steps[dim - 1] == held * step)) continue;
    for (; next >= 0 && (used < held || sizes[next] == 1); used *= sizes[next--]) {
      strides[next] = used * step;
    }
    if (used != held) return nullopt;
    if (dim) step = steps[dim - 1], held = used = 1;
  }
  return strides;
}

}  // namespace

Sizes contiguous_strides(IntArrayRef sizes) {
  Sizes strides(sizes.size(), 1);
  for (int64_t dim = int64_t(sizes.size()) - 2; dim >= 0; --dim) {
    strides[dim] = strides[dim + 1] * std::max<int64_t>(sizes[dim + 1], 1);
  }
  return strides;
}

Tensor::Tensor(const Tensor& other) : impl_(other.impl_) {
  if (impl_) __atomic_add_fetch(&impl_->references, 1, __ATOMIC_RELAXED);
}

Tensor::~Tensor() {
  if (impl_ && !__atomic_sub_fetch(&impl_->references, 1, __ATOMIC_ACQ_REL)) delete impl_;
}

Tensor& Tensor::operator=(const Tensor& other) & {
  Tensor replaced = other;
  return std::swap(impl_, replaced.impl_), *this;
}

TensorImpl& Tensor::impl() const {
  TORCH_CHECK(impl_, "This tensor is undefined.");
  return *impl_;
}

IntArrayRef Tensor::sizes() const {
  static const int64_t kUndefined = 0;
  return impl_ ? IntArrayRef(impl_->sizes) : IntArrayRef(kUndefined);
}

IntArrayRef Tensor::strides() const { return impl().strides; }
int64_t Tensor::size(int64_t which) const { return sizes()[existing(which, dim())]; }
int64_t Tensor::stride(int64_t which) const { return strides()[existing(which, dim())]; }
int64_t Tensor::dim() const { return sizes().size(); }
int64_t Tensor::numel() const { return product(sizes()); }
int64_t Tensor::storage_offset() const { return impl().offset; }
bool Tensor::requires_grad() const {
  return impl_ && (impl_->requires_grad || impl_->is_derived());
}
ScalarType Tensor::scalar_type() const { return impl().dtype; }
bool Tensor::is_cuda() const { return impl_ && impl_->storage->is_on_device; }
TensorOptions Tensor::options() const { return TensorOptions(scalar_type()).device(device()); }

Device Tensor::device() const {
  return impl().storage->is_on_device ? Device(kCUDA, setting.gpu) : Device(kCPU);
}

bool Tensor::is_contiguous(MemoryFormat) const {
  const Sizes dense = contiguous_strides(sizes());
  for (int64_t i = 0; i < dim() && numel(); ++i) {
    if (size(i) != 1 && stride(i) != dense[i]) return false;
  }
  return true;
}

void* Tensor::data_ptr() const {
  const Storage& storage = *impl().storage;
  TORCH_CHECK(!storage.is_gone, "This tensor was an argument of an earlier call, and is gone.");
  if (!numel()) return nullptr;
  return storage.start + (impl_->offset * element_size() - storage.skipped_bytes);
}

void* Tensor::data_as(ScalarType dtype) const {
  TORCH_CHECK(scalar_type() == dtype, "expected scalar type ", dtype, " but found ", scalar_type());
  return data_ptr();
}

Tensor Tensor::detach() const {
  const TensorImpl& own = impl();
  return Tensor(new TensorImpl{own.storage, own.dtype, own.offset, own.sizes, own.strides});
}

Tensor Tensor::view(IntArrayRef wanted) const {
  const Sizes sizes = inferred(wanted, numel());
  const optional<Sizes> strides = view_strides(*this, sizes);
  TORCH_CHECK(strides,
              "view size is not compatible with input tensor's size and stride. Use .reshape(...) "
              "instead.");
  return viewed(*this, sizes, *strides);
}

Tensor Tensor::reshape(IntArrayRef wanted) const {
  const Sizes sizes = inferred(wanted, numel());
  return view_strides(*this, sizes) ? view(sizes) : contiguous().view(sizes);
}

Tensor Tensor::flatten(int64_t start, int64_t end) const {
  start = wrapped(start, dim()), end = wrapped(end, dim());
  TORCH_CHECK(start <= end, "flatten() has invalid args: start_dim cannot come after end_dim");
  if (!dim()) return reshape({1});
  if (start == end) return *this;
  Sizes merged = sizes().vec();
  merged.erase(merged.begin() + start, merged.begin() + end);
  merged[start] = product(sizes().slice(start, end - start + 1));
  return reshape(merged);
}

Tensor Tensor::permute(IntArrayRef dims) const {
  TORCH_CHECK(int64_t(dims.size()) == dim(), "permute(): number of dimensions does not match");
  Sizes sizes, strides, uses(dim());
  for (const int64_t each : dims) {
    TORCH_CHECK(!uses[wrapped(each, dim())]++, "permute(): duplicate dims are not allowed.");
    sizes.push_back(size(each)), strides.push_back(stride(each));
  }
  return viewed(*this, sizes, strides);
}

Tensor Tensor::transpose(int64_t first, int64_t second) const {
  first = wrapped(first, dim()), second = wrapped(second, dim());
  Sizes order(dim());
  std::iota(order.begin(), order.end(), 0);
  if (dim()) std::swap(order[first], order[second]);
  return permute(order);
}

Tensor Tensor::t() const {
  TORCH_CHECK(dim() <= 2, "t() expects a tensor with <= 2 dimensions, but self is ", dim(), "D");
  return transpose(0, -1);
}

Tensor Tensor::unsqueeze(int64_t which) const {
  which = wrapped(which, dim() + 1);
  Sizes extents = sizes().vec(), steps = strides().vec();
  extents.insert(extents.begin() + which, 1);
  steps.insert(steps.begin() + which, which < dim() ? size(which) * stride(which) : 1);
  return viewed(*this, extents, steps);
}

Tensor Tensor::squeeze(int64_t which) const {
  which = wrapped(which, dim());
  return dim() && size(which) == 1 ? select(which, 0) : alias(*this);
}

Tensor Tensor::squeeze() const {
  Tensor rest = alias(*this);
  for (int64_t which = dim() - 1; which >= 0; --which) rest = rest.squeeze(which);
  return rest;
}

Tensor Tensor::expand(IntArrayRef wanted) const {
  const int64_t added = wanted.size() - dim();
  TORCH_CHECK(added >= 0, "expand: the tensor has more dimensions than ", wanted);
  Sizes extents = wanted.vec(), steps(wanted.size());
  for (int64_t i = wanted.size() - 1; i >= 0; --i) {
    const int64_t had = i < added ? 1 : size(i - added);
    if (extents[i] == -1 && i >= added) extents[i] = had;
    TORCH_CHECK(extents[i] == had || (had == 1 && extents[i] >= 0), "The size ", sizes(),
                " cannot be expanded to ", wanted);
    if (extents[i] != had || !dim()) continue;
    steps[i] = i < added ? extents[i + 1] * steps[i + 1] : stride(i - added);
  }
  return viewed(*this, extents, steps);
}

Tensor Tensor::slice(int64_t which, optional<int64_t> start, optional<int64_t> end,
                     int64_t step) const {
  which = existing(which, dim());
  TORCH_CHECK(step > 0, "slice step must be positive");
  const int64_t had = size(which);
  const auto within = [had](int64_t at) {
    return std::clamp<int64_t>(at < 0 ? at + had : at, 0, had);
  };
  const int64_t first = within(start.value_or(0)),
                last = std::max(first, within(end.value_or(had)));
  Sizes extents = sizes().vec(), steps = strides().vec();
  extents[which] = (last - first + step - 1) / step, steps[which] *= step;
  return viewed(*this, extents, steps, first * stride(which));
}

Tensor Tensor::select(int64_t which, int64_t index) const {
  which = existing(which, dim());
  TORCH_CHECK_INDEX(-size(which) <= index && index < size(which), "select(): index ", index,
                    " out of range for tensor of size ", sizes(), " at dimension ", which);
  const int64_t shift = (index < 0 ? index + size(which) : index) * stride(which);
  return viewed(*this, without(sizes(), which), without(strides(), which), shift);
}

}  // namespace at
