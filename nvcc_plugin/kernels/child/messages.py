"""Writes a call as the request that ../native/server.cpp reads."""

import struct
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nvcc_plugin.kernels.calls import Call, Pointer, Shape, host_bytes, require_writable
from nvcc_plugin.kernels.signature import Type

REPLY = struct.Struct("=4Q")
DONE, CUDA_ERROR, TOO_MUCH_SHARED_MEMORY, BUFFER_FREED = range(4)

_NONE = 2**64 - 1
_HEADER = struct.Struct("=14Q")
_BUFFER = struct.Struct("=4Q63sx")
_NOT_SENT, _SENT, _WATCHED = range(3)
_WORD = struct.Struct("=Q")
_THREE_WORDS = struct.Struct("=3Q")
_NO_SHAPE = Shape((0, 0, 0), (0, 0, 0))


class Request(NamedTuple):
    call: Call | None
    table: bytes
    arrays: Sequence[bytes | memoryview]
    result: memoryview
    destinations: Sequence[memoryview]
    """For what follows the reply, in its order."""
    read_only: Sequence[tuple[Pointer, bytearray]]
    """Arrays that share a buffer with an output, and what the call left in each."""
    variables: Mapping[int, tuple[int, int]]
    """For each buffer that is a watched variable, its entry's number and its size."""


def request_for(
    call: Call | None,
    assigned: Mapping[int, bytes],
    watched: Mapping[int, Type],
    *,
    wants_outputs: bool = True,
) -> Request:
    """The variables are by their entries' numbers. With no call, only they travel.

    A watched one comes back if the worker has not seen that value in it before the call.
    """
    buffers, arguments, pointers, outputs, values = [], [], [], [], bytearray()
    data: list[bytes | memoryview] = []
    result = memoryview(bytearray(call.function.result_bytes if call else 0))
    destinations, read_only, variables = [result], [], {}
    if call:
        written = {each.buffer for each in call.pointers if each.is_written}
        for number, buffer in enumerate(call.buffers):
            name, way = buffer.name.encode(), _SENT
            way = _WATCHED if wants_outputs and number not in written else way
            buffers.append(_BUFFER.pack(buffer.size, buffer.lead_bytes, _NONE, way, name))
            data.append(host_bytes(buffer.address, buffer.size))
        starts = []
        for argument, parameter in zip(call.arguments, call.function.parameters, strict=True):
            values += bytes(-len(values) % max(16, parameter.type.alignment))
            starts.append(len(values))
            values += argument
        arguments = [_WORD.pack(each) for each in starts]
        for each in call.pointers:
            position = starts[each.argument] + each.position
            pointers.append(_THREE_WORDS.pack(position, each.buffer, each.offset))
            if wants_outputs and each.buffer in written:
                outputs.append(_THREE_WORDS.pack(each.buffer, each.offset, each.array.size))
                if each.array.is_writable:
                    destinations.append(call.bytes_at(each))
                else:
                    read_only.append((each, left := bytearray(each.array.size)))
                    destinations.append(memoryview(left))
    for number, value in assigned.items():
        buffers.append(_BUFFER.pack(len(value), 0, number, _SENT, b""))
        data.append(value)
    for number, type_ in watched.items():
        variables[len(buffers)] = number, type_.size
        buffers.append(_BUFFER.pack(type_.size, 0, number, _NOT_SENT, b""))
    grid, block, shared_bytes = (call and call.shape) or _NO_SHAPE
    counts = (len(buffers), len(arguments), len(pointers), len(outputs), len(values), len(result))
    entry = call.function.number if call else _NONE
    header = _HEADER.pack(entry, *grid, *block, shared_bytes, *counts)
    table = b"".join([header, *buffers, *arguments, *pointers, *outputs, values])
    return Request(call, table, data, result, destinations, read_only, variables)


def with_changed(request: Request, changed: Sequence[int]) -> tuple[Request, dict[int, bytearray]]:
    """These watched buffers come back last. Also gives the space for the variables among them."""
    more, variables = [], {}
    for buffer in changed:
        if buffer in request.variables:
            number, size = request.variables[buffer]
            variables[number] = bytearray(size)
            more.append(memoryview(variables[number]))
        elif call := request.call:
            for pointer in call.pointers:
                if pointer.buffer == buffer:
                    require_writable(call, pointer)
            more.append(host_bytes(call.buffers[buffer].address, call.buffers[buffer].size))
    return request._replace(destinations=[*request.destinations, *more]), variables


def require_arrival(request: Request) -> None:
    """Once the outputs are written, a read-only array that still differs has lost a write."""
    for pointer, left in request.read_only:
        if request.call and left != request.call.bytes_at(pointer):
            require_writable(request.call, pointer)
