"""Times work on a GPU with events, on the legacy stream and from an empty L2 cache."""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack

from nvcc_plugin.kernels.arguments.arrays import LEGACY_STREAM
from nvcc_plugin.kernels.failures import CallError
from nvcc_plugin.kernels.gpu import driver, memory
from nvcc_plugin.kernels.sampling import samples

_FLUSHES = 8
"""One would empty the cache. The rest keep the GPU busy until Python has queued the launch."""


class Clock:
    """It needs its GPU's context to be current."""

    def __init__(self, gpu: int, lifetime: ExitStack) -> None:
        self._flush_bytes = max(1, 2 * driver.attribute(gpu, driver.L2_CACHE_BYTES))
        self._flush = memory.allocated(self._flush_bytes, lifetime)
        self._before, self._after = _event(lifetime), _event(lifetime)

    def start(self) -> None:
        for _ in range(_FLUSHES):
            driver.call("cuMemsetD8Async", self._flush, 0, self._flush_bytes, LEGACY_STREAM)
        driver.call("cuEventRecord", self._before, LEGACY_STREAM)

    def stop(self) -> None:
        driver.call("cuEventRecord", self._after, LEGACY_STREAM)

    def seconds(self) -> float:
        driver.call("cuStreamSynchronize", LEGACY_STREAM)
        events = self._before, self._after
        return float(driver.get("cuEventElapsedTime", *events, kind=ctypes.c_float)) / 1e3


def time_python(prepared: Callable[[], Callable[[], object]]) -> list[float]:
    """`prepared` gives the work for one run, which must go on the default stream."""

    def run_once() -> float:
        work = prepared()
        clock.start()
        work()
        clock.stop()
        return clock.seconds()

    try:
        with driver.on(gpu := driver.current_gpu()), ExitStack() as lifetime:
            clock = Clock(gpu, lifetime)
            return samples(run_once)
    except driver.DriverError as error:
        raise CallError(str(error)) from None


def _event(lifetime: ExitStack) -> int:
    event: int = driver.get("cuEventCreate", 0)
    lifetime.callback(driver.attempt, "cuEventDestroy_v2", event)
    return event
