"""A call's arguments as a GPU gets them. All here needs that GPU's context to be current."""

import ctypes
import struct
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from nvcc_plugin.kernels.arguments.arrays import LEGACY_STREAM
from nvcc_plugin.kernels.calls import (
    WIDEST_ALIGNMENT,
    Call,
    address_of,
    host_bytes,
    require_writable,
)
from nvcc_plugin.kernels.gpu import driver


def allocated(size: int, lifetime: ExitStack) -> int:
    if not size:
        return 0
    address: int = driver.get("cuMemAlloc_v2", size)
    lifetime.callback(driver.attempt, "cuMemFree_v2", address)
    return address


def placed(call: Call, stream: int, lifetime: ExitStack) -> list[int]:
    """The address of each buffer on the GPU. Those of the host are copied there."""
    addresses = []
    for buffer in call.buffers:
        address = buffer.address
        if buffer.gpu is None:
            address = allocated(buffer.lead_bytes + buffer.size, lifetime) + buffer.lead_bytes
            copy("HtoD", address, buffer.address, buffer.size, stream)
        addresses.append(address)
    return addresses


def saved(
    ranges: Sequence[tuple[int, int]], stream: int, lifetime: ExitStack
) -> Callable[[], None]:
    """Copies each address and size aside. The function that it returns puts them back."""
    spares = [(address, allocated(size, lifetime), size) for address, size in ranges]
    for address, spare, size in spares:
        copy("DtoD", spare, address, size, stream)

    def restore() -> None:
        for address, spare, size in spares:
            copy("DtoD", address, spare, size, stream)

    return restore


def bring_back(call: Call, addresses: Sequence[int], stream: int) -> None:
    """Also what was written through a const pointer, after a cast."""
    pointers = [each for each in call.pointers if call.buffers[each.buffer].gpu is None]
    for pointer in sorted(pointers, key=lambda each: not each.is_written):
        source, size = addresses[pointer.buffer] + pointer.offset, pointer.array.size
        if pointer.is_written:
            copy("DtoH", call.address_of(pointer), source, size, stream)
        elif (found := read(source, size, stream)) != call.bytes_at(pointer):
            require_writable(call, pointer)
            call.bytes_at(pointer)[:] = found
    driver.call("cuStreamSynchronize", stream)


def copy(direction: str, destination: int, source: int, size: int, stream: int) -> None:
    if size:
        driver.call(f"cuMemcpy{direction}Async_v2", destination, source, size, stream)


def read(address: int, size: int, stream: int = LEGACY_STREAM) -> bytearray:
    data = bytearray(size)
    copy("DtoH", address_of(data), address, size, stream)
    driver.call("cuStreamSynchronize", stream)
    return data


def write(address: int, data: bytes) -> None:
    held = bytearray(data)
    copy("HtoD", address, address_of(held), len(held), LEGACY_STREAM)
    driver.call("cuStreamSynchronize", LEGACY_STREAM)


def argument_list(call: Call, addresses: Sequence[int]) -> Any:
    """The address of each argument's bytes, which live as long as the list does."""
    values = list(map(bytearray, call.arguments))
    for each in call.pointers:
        address = addresses[each.buffer] + each.offset
        struct.pack_into("=Q", values[each.argument], each.position, address)
    listed: Any = (ctypes.c_void_p * len(values))()
    listed.values = [bytearray(len(value) + WIDEST_ALIGNMENT) for value in values]
    for position, (value, space) in enumerate(zip(values, listed.values, strict=True)):
        start = address_of(space)
        listed[position] = start = start + -start % WIDEST_ALIGNMENT
        host_bytes(start, len(value))[:] = value
    return listed
