"""Brings what C code in this process prints to Python's `sys.stdout`, and so into the cell."""

import ctypes
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from nvcc_plugin.program.output import BoundedOutput

_DESCRIPTORS = (1, 2)
_PIECE_BYTES = 1 << 20

_one_at_a_time = threading.RLock()


@contextmanager
def captured(*, is_shown: bool = True) -> Iterator[None]:
    """The driver prints a kernel's lines to the C library's stdout, while the host waits."""
    flush_c_streams = partial(ctypes.CDLL(None).fflush, None)
    with _one_at_a_time, tempfile.TemporaryFile() as file:
        flush_c_streams()
        saved = {each: os.dup(each) for each in _DESCRIPTORS}
        try:
            for each in _DESCRIPTORS:
                os.dup2(file.fileno(), each)
            yield
        finally:
            flush_c_streams()
            for each, original in saved.items():
                os.dup2(original, each)
                os.close(original)
            file.seek(0)
            output = BoundedOutput(partial(print, end=""), None)
            while is_shown and (data := file.read(_PIECE_BYTES)):
                output.write(data)
            output.close()
