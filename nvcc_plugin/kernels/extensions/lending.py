"""The tensors of one call: where their memory is, and how the function's results are made."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from nvcc_plugin.kernels.arguments.arrays import Array, address_of_tensor
from nvcc_plugin.kernels.calls import WIDEST_ALIGNMENT, Call, Passed
from nvcc_plugin.kernels.extensions import allocator
from nvcc_plugin.kernels.extensions.wire import dtype_number, pytorch, words

ON_DEVICE = "_nvcc_plugin_is_on_device"
"""With no GPU, an attribute of a storage that stands for device memory."""

_WORDS_FOR_A_STORAGE = 4


class _Span(NamedTuple):
    """The bytes of one storage that the call's tensors reach."""

    name: str
    tensor: Any
    start: int
    end: int


class Loan:
    def __init__(self) -> None:
        self.tensors: list[Any] = []
        self.names: list[str] = []
        self._places: list[int] = []
        self._spans: list[_Span] = []
        self._storages: dict[int, int] = {}
        self._copies: list[Any] | None = None

    @property
    def gpu(self) -> int | None:
        """An empty tensor has a say only if no other is on a GPU."""
        gpus = map(allocator.gpu_of, sorted(self.tensors, key=lambda each: not each.numel()))
        return next((each for each in gpus if each is not None), None)

    @property
    def is_of_copies(self) -> bool:
        return self._copies is not None

    def add(self, name: str, tensor: Any) -> int:
        """Gives its number. Tensors of one storage share a span, and so still overlap."""
        for number, known in enumerate(self.tensors):
            if known is tensor:
                return number
        if tensor.layout != pytorch().strided or tensor.is_nested or tensor.is_neg():
            raise TypeError("takes a plain, dense tensor. Pass this one's .to_dense().clone().")
        if tensor.device.type not in ("cpu", "cuda"):
            raise TypeError(f"takes a tensor on the host or a GPU, not on {tensor.device}.")
        dtype_number(tensor.dtype)
        address, size = address_of_tensor(tensor), tensor.element_size()
        start = end = tensor.storage_offset() * size
        place = len(self._spans)
        if tensor.numel():
            axes = zip(tensor.shape, tensor.stride(), strict=True)
            end += (sum((extent - 1) * step for extent, step in axes) + 1) * size
            place = self._storages.setdefault(address - start, place)
        if place == len(self._spans):
            self._spans.append(_Span(name, tensor, start, end))
        else:
            span = self._spans[place]
            self._spans[place] = span._replace(start=min(span.start, start), end=max(span.end, end))
        self.names.append(name if name not in self.names else f"{name} ({len(self.tensors)})")
        self.tensors.append(tensor)
        self._places.append(place)
        return len(self.tensors) - 1

    def table(self, is_on_device: Callable[[Any], bool]) -> bytes:
        table = [len(self._spans)]
        for _, tensor, start, end in self._spans:
            table += [0, end - start, start, is_on_device(tensor)]
        table.append(len(self.tensors))
        for place, each in zip(self._places, self.tensors, strict=True):
            table += [place, dtype_number(each.dtype), each.storage_offset()]
            table += [each.dim(), *each.shape, each.dim(), *each.stride(), each.requires_grad]
        return words(*table)

    def arrays(self, table_position: int) -> Iterator[Passed]:
        """None counts as written, so each is copied back only if the call has changed it."""
        for place, (name, tensor, start, end) in enumerate(self._spans):
            if size := end - start:
                address, gpu = tensor.untyped_storage().data_ptr() + start, allocator.gpu_of(tensor)
                array = Array(tensor, address, size, "uint8", (size,), True, gpu)
                array = array._replace(lead_bytes=start % WIDEST_ALIGNMENT)
                if gpu is not None:
                    array = array._replace(stream=allocator.current_stream(gpu))
                position = table_position + 8 * (1 + place * _WORDS_FOR_A_STORAGE)
                yield Passed(0, position, name, array, False, 1)

    def on_copies(self, call: Call) -> "Loan":
        """The same tensors, in the host's memory of a copied call."""
        torch, loan = pytorch(), Loan()
        loan.names, loan._spans = self.names, self._spans
        copies = (
            memoryview(call.buffers[each.buffer].copy)[each.offset :][: each.array.size]
            for each in call.pointers
        )
        loan._copies = [
            torch.frombuffer(next(copies), dtype=torch.uint8)
            if span.end > span.start
            else allocator.new_bytes(0, None)
            for span in self._spans
        ]
        loan.tensors = [
            loan.view(place, each.dtype, each.storage_offset(), each.shape, each.stride())
            for place, each in zip(self._places, self.tensors, strict=True)
        ]
        return loan

    def view(self, place: int, dtype: Any, offset: int, sizes: Any, strides: Any) -> Any:
        if self._copies is None:
            base = next(each for each in self.tensors_in([place]) if each.dtype == dtype)
            # It shares the argument's count of changes, by which autograd notices a write to it.
            return base.detach().as_strided(sizes, strides, offset).detach()
        offset -= self._spans[place].start // dtype.itemsize
        return tensor_in(self._copies[place], dtype, max(offset, 0), sizes, strides)

    def tensors_in(self, places: list[int]) -> list[Any]:
        pairs = zip(self._places, self.tensors, strict=False)
        return [tensor for place, tensor in pairs if place in places]


def tensor_in(owner: Any, dtype: Any, offset: int, sizes: Any, strides: Any) -> Any:
    tensor = pytorch().empty(0, dtype=dtype, device=owner.device)
    return tensor.set_(owner.untyped_storage(), offset, sizes, strides)
