"""Writes a call as the request that native/server.cpp reads."""

import struct
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nvcc_plugin.kernels.calls import Call, Shape, host_bytes, require_writable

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


def request_for(
    call: Call | None,
    assigned: Mapping[int, bytes],
    fetched: Mapping[int, memoryview],
    *,
    wants_outputs: bool = True,
) -> Request:
    """The variables are by their entries' numbers. With no call, only they travel."""
    buffers, arguments, pointers, outputs, values = [], [], [], [], bytearray()
    data: list[bytes | memoryview] = []
    result = memoryview(bytearray(call.function.result_bytes if call else 0))
    destinations = [result]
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
            if wants_outputs and (
                each.is_written or (each.buffer in written and each.array.is_writable)
            ):
                outputs.append(_THREE_WORDS.pack(each.buffer, each.offset, each.array.size))
                destinations.append(call.bytes_at(each))
    for number, value in assigned.items():
        buffers.append(_BUFFER.pack(len(value), 0, number, _SENT, b""))
        data.append(value)
    for number, space in fetched.items():
        outputs.append(_THREE_WORDS.pack(len(buffers), 0, len(space)))
        buffers.append(_BUFFER.pack(len(space), 0, number, _NOT_SENT, b""))
        destinations.append(space)
    grid, block, shared_bytes = (call and call.shape) or _NO_SHAPE
    counts = (len(buffers), len(arguments), len(pointers), len(outputs), len(values), len(result))
    entry = call.function.number if call else _NONE
    header = _HEADER.pack(entry, *grid, *block, shared_bytes, *counts)
    table = b"".join([header, *buffers, *arguments, *pointers, *outputs, values])
    return Request(call, table, data, result, destinations)


def with_changed(request: Request, changed: Sequence[int]) -> Request:
    """These buffers were written although all their pointers are const, and come back last."""
    call = request.call
    assert call
    for pointer in call.pointers:
        if pointer.buffer in changed:
            require_writable(call, pointer)
    buffers = (call.buffers[each] for each in changed)
    more = (host_bytes(each.address, each.size) for each in buffers)
    return request._replace(destinations=[*request.destinations, *more])
