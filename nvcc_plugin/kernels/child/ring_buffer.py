"""Carries large arrays through shared memory, which is several times as fast as a socket.

An array goes in slot-sized pieces. Its sender announces each with a byte on the socket, and gets
one back when the slot is free again. ../native/channel.h is the other end.
"""

import mmap
import os
from collections.abc import Iterator, Sequence
from itertools import groupby

from nvcc_plugin.process.job import Job
from nvcc_plugin.process.resident import Resident, arrive_whole

_SLOT_BYTES = 2 << 20
_SLOTS = 4
_SIGNAL = (b"\0",)


class RingBuffer:
    def __init__(self) -> None:
        self._descriptor = os.memfd_create("ring_buffer")
        os.ftruncate(self._descriptor, _SLOTS * _SLOT_BYTES)
        self._slots = memoryview(mmap.mmap(self._descriptor, 0))
        self.path = f"/proc/{os.getpid()}/fd/{self._descriptor}"

    def close(self) -> None:
        self._slots.release()
        os.close(self._descriptor)

    def send(self, child: Resident, table: bytes, arrays: Sequence[bytes | memoryview]) -> None:
        small: list[bytes | memoryview] = [table]
        for array in arrays:
            if _is_large(array):
                child.send(small)
                small.clear()
                self._send_large(child, memoryview(array))
            else:
                small.append(array)
        if small:
            child.send(small)

    def receive_into(self, child: Resident, destinations: Sequence[memoryview]) -> bool:
        """A first interrupt lets them all be filled. Returns whether there was one."""
        if arrive_whole(destinations):
            child.receive_into(*destinations)
            return False
        are_filled = False
        try:
            with Job().deferring_interrupts():
                self._receive_each(child, destinations)
                are_filled = True
        except KeyboardInterrupt:
            if not are_filled:
                raise
            return True
        return False

    def _receive_each(self, child: Resident, destinations: Sequence[memoryview]) -> None:
        for are_large, arrays in groupby(destinations, _is_large):
            if are_large:
                for array in arrays:
                    self._receive_large(child, array)
            else:
                child.receive_into(*arrays)

    def _send_large(self, child: Resident, array: memoryview) -> None:
        in_use = 0
        for piece, slot in self._pieces(array):
            if in_use == _SLOTS:
                _await_signals(child, 1)
                in_use -= 1
            slot[:] = piece
            child.send(_SIGNAL)
            in_use += 1
        _await_signals(child, in_use)

    def _receive_large(self, child: Resident, array: memoryview) -> None:
        for piece, slot in self._pieces(array):
            _await_signals(child, 1)
            piece[:] = slot
            child.send(_SIGNAL)

    def _pieces(self, array: memoryview) -> Iterator[tuple[memoryview, memoryview]]:
        """Each with its slot."""
        for start in range(0, len(array), _SLOT_BYTES):
            piece = array[start : start + _SLOT_BYTES]
            yield piece, self._slots[start % len(self._slots) :][: len(piece)]


def _is_large(array: bytes | memoryview) -> bool:
    return len(array) > _SLOT_BYTES


def _await_signals(child: Resident, count: int) -> None:
    child.receive_into(memoryview(bytearray(count)))
