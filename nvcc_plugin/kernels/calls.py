"""Checks Python's arguments against a signature, and makes of them a `Call` for either target."""

import ctypes
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from nvcc_plugin.kernels.arguments import scalars
from nvcc_plugin.kernels.arguments.arrays import Array
from nvcc_plugin.kernels.arguments.values import Held, converted
from nvcc_plugin.kernels.failures import ArgumentTypeError, ArgumentValueError, CallError
from nvcc_plugin.kernels.images import BuiltFunction
from nvcc_plugin.results.run import Triple

WIDEST_ALIGNMENT = 256

_ADDRESS = operator.attrgetter("array.address")


class Shape(NamedTuple):
    grid: Triple
    block: Triple
    shared_bytes: int = 0


class Passed(NamedTuple):
    """An array that has no place in a buffer yet."""

    argument: int
    position: int
    name: str
    array: Array
    is_written: bool
    alignment: int


class Pointer(NamedTuple):
    argument: int
    position: int
    """Among that argument's bytes, which may be a struct's."""
    name: str
    buffer: int
    offset: int
    array: Array
    is_written: bool


class Buffer(NamedTuple):
    """The memory of one array, or of several that overlap."""

    name: str
    address: int
    size: int
    gpu: int | None
    lead_bytes: int = 0
    """How far past an aligned address a copy must begin, for all of its arrays to stay aligned."""
    copy: Any = None
    """Owns the memory, if that is no longer the user's."""


class Call(NamedTuple):
    function: BuiltFunction
    shape: Shape | None
    """None for a host function."""
    arguments: Sequence[bytes]
    pointers: Sequence[Pointer]
    """What is still to be filled in among the arguments, once the buffers are on the device."""
    buffers: Sequence[Buffer]
    is_follow_up: bool = False
    """It needs what the call before it left in the same process."""
    timeout: float | None = None
    """Seconds after which the child process that makes it is ended."""

    def address_of(self, pointer: Pointer) -> int:
        return self.buffers[pointer.buffer].address + pointer.offset

    def bytes_at(self, pointer: Pointer) -> memoryview:
        return host_bytes(self.address_of(pointer), pointer.array.size)


_view_of_memory = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int
)(("PyMemoryView_FromMemory", ctypes.pythonapi))
_WRITABLE = 0x200


def host_bytes(address: int, size: int) -> memoryview:
    view: memoryview = (
        _view_of_memory(address, size, _WRITABLE) if size else memoryview(bytearray())
    )
    return view


def address_of(data: bytearray) -> int:
    return ctypes.addressof((ctypes.c_char * len(data)).from_buffer(data))


def copied(call: Call, copy_of: Callable[[Buffer], bytearray]) -> Call:
    """Its pointers still name the user's arrays, and so their GPU."""
    buffers = []
    for buffer in call.buffers:
        copy = copy_of(buffer)
        lead_bytes = buffer.lead_bytes if buffer.gpu is None else buffer.address % WIDEST_ALIGNMENT
        buffers.append(Buffer(buffer.name, address_of(copy), buffer.size, None, lead_bytes, copy))
    return call._replace(buffers=buffers)


def require_writable(call: Call, pointer: Pointer) -> None:
    """For an array that was written although its pointer is const."""
    if not pointer.array.is_writable:
        raise CallError(
            f"`{call.function.declared.name}` cast away the const of `{pointer.name}` and wrote to "
            "it, but that array is read-only. Pass a copy."
        )


def shape_of(configuration: Any) -> Shape:
    """Numbers that no launch can even ask for are refused here, and others when it is made."""
    if not isinstance(configuration, tuple) or len(configuration) not in (2, 3):
        raise ArgumentTypeError("A launch needs [grid, block] or [grid, block, shared_bytes].")
    grid, block, shared_bytes = (*configuration, 0)[:3]
    return Shape(_sizes(grid, "grid"), _sizes(block, "block"), _size(shared_bytes, "shared_bytes"))


def _sizes(given: Any, name: str) -> Triple:
    sizes = given if isinstance(given, tuple | list) else (given,)
    if not 1 <= len(sizes) <= 3:
        raise ArgumentValueError(
            f"The {name} has one to three sizes, as in (16, 16), not {len(sizes)}."
        )
    x, y, z = (_size(each, name) for each in (*sizes, 1, 1)[:3])
    return x, y, z


def _size(given: Any, name: str) -> int:
    try:
        size = operator.index(given)
    except TypeError:
        cure = " Round up with (n + 255) // 256." if isinstance(given, float) else ""
        raise ArgumentTypeError(
            f"The {name} takes integers, not {scalars.described(given)}.{cure}"
        ) from None
    if not 0 <= size < 2**31:
        raise ArgumentValueError(f"The {name} takes sizes from 0 to {2**31 - 1}.")
    return size


def bind(
    function: BuiltFunction,
    shape: Shape | None,
    given: Sequence[object],
    named: Mapping[str, object],
) -> Call:
    parameters = function.parameters
    if not function.result.is_supported:
        problem = "Python cannot call a function with `...`, or with such a result."
        raise refusal(function, TypeError, problem)
    if named or len(given) != len(parameters):
        given = in_order(function, given, named)
    arguments: list[bytes] = []
    arrays: list[Passed] = []
    for number, (parameter, value) in enumerate(zip(parameters, given, strict=True)):
        held: list[Held] = []
        try:
            arguments.append(converted(value, parameter.type, held))
        except (TypeError, ValueError) as error:
            raise refusal(function, type(error), f"`{parameter.text}` {error}") from None
        for position, path, type_, array in held:
            name, is_written = parameter.name + path, not type_.is_const
            arrays.append(Passed(number, position, name, array, is_written, type_.alignment))
    pointers, buffers = gathered(arrays)
    for pointer, each in zip(pointers, arrays, strict=True):
        _check_alignment(function, pointer, each.alignment, buffers[pointer.buffer])
    return Call(function, shape, arguments, pointers, buffers)


def refusal(function: BuiltFunction, kind: type[Exception], problem: str) -> Exception:
    shown = ArgumentTypeError if kind is TypeError else ArgumentValueError
    return shown(f"{problem}\n  {function}")


def in_order(
    function: BuiltFunction, given: Sequence[object], named: Mapping[str, object]
) -> list[object]:
    names = function.parameter_names
    rest = names[len(given) :]
    if len(given) > len(names):
        problem = f"It takes {len(names)} arguments, not {len(given)}."
    elif unknown := [each for each in named if each not in rest]:
        problem = "`{}` is given twice." if unknown[0] in names else "It has no parameter `{}`."
        problem = problem.format(unknown[0])
    elif missing := [f"`{each}`" for each in rest if each not in named]:
        problem = f"It takes {len(names)} arguments, and this call lacks {', '.join(missing)}."
    else:
        return [*given, *(named[each] for each in rest)]
    raise refusal(function, TypeError, problem)


def gathered(arrays: Sequence[Passed]) -> tuple[list[Pointer], list[Buffer]]:
    """Each array gets a pointer into one of the buffers. They come in the arguments' order."""
    pointers: list[Pointer] = []
    buffers: list[Buffer] = []
    for number, position, name, array, is_written, alignment in sorted(arrays, key=_ADDRESS):
        last = buffers[-1] if buffers else None
        if last and last.gpu == array.gpu and array.address < last.address + last.size:
            size = max(last.size, array.address + array.size - last.address)
            is_aligned = (last.lead_bytes + array.address - last.address) % alignment == 0
            lead_bytes = last.lead_bytes if is_aligned else last.address % WIDEST_ALIGNMENT
            buffers[-1] = last._replace(size=size, lead_bytes=lead_bytes)
        else:
            buffers.append(Buffer(name, array.address, array.size, array.gpu, array.lead_bytes))
        place = len(buffers) - 1, array.address - buffers[-1].address
        pointers.append(Pointer(number, position, name, *place, array, is_written))
    return sorted(pointers), buffers


def _check_alignment(
    function: BuiltFunction, pointer: Pointer, alignment: int, buffer: Buffer
) -> None:
    start = buffer.lead_bytes if buffer.gpu is None else buffer.address
    if (start + pointer.offset) % alignment:
        problem = (
            f"`{pointer.name}` needs an address that is a multiple of {alignment}, and this view "
            "begins elsewhere. Pass a copy."
        )
        raise refusal(function, ValueError, problem)
