"""What the device did, as nvprof would list it. A transfer's name is in square brackets."""

from typing import NamedTuple

from nvcc_plugin.results.run import Triple


class Total(NamedTuple):
    """All the launches of one kernel, or all the transfers of one kind."""

    name: str
    calls: int
    seconds: list[float]
    """Of the calls that were timed."""
    bytes: int | None


class Step(NamedTuple):
    """One launch or one transfer."""

    name: str
    start_seconds: float
    seconds: float
    grid: Triple | None
    block: Triple | None
    bytes: int
    """Those moved, or a launch's dynamic shared memory."""
    stream: int
