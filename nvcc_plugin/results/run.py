"""The result of running a program."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:  # Slow to import, and most runs measure nothing.
    from nvcc_plugin.errors import CudaError, FailureKind
    from nvcc_plugin.results.findings import Finding
    from nvcc_plugin.results.listing import Listing
    from nvcc_plugin.results.profile import Profile, Work
    from nvcc_plugin.results.trace import Trace
    from nvcc_plugin.results.watched import Watched


TargetName = Literal["gpu", "cpu"]
Triple = tuple[int, int, int]


@dataclass(frozen=True)
class KernelLaunches:
    """The launches of one kernel with one grid and block. Times are there under `-t`."""

    name: str
    launches: int
    grid: Triple
    block: Triple
    median_seconds: float | None = None
    min_seconds: float | None = None
    total_seconds: float | None = None
    """In one run of the program: the mean over its runs."""
    timed_launches: int = 0
    """Fewer than `launches` where some went into a captured graph."""
    samples: int = 0
    """The timed launches of all the runs together."""


@dataclass(frozen=True)
class Timing:
    """The time of the whole process."""

    mean_seconds: float
    stdev_seconds: float
    best_seconds: float
    worst_seconds: float
    runs: int
    loops: int


@dataclass(frozen=True)
class RunResult:
    output: str
    """Standard output and error as they were shown."""
    returncode: int
    """Negative for a signal, as in `subprocess`."""
    target: TargetName | None
    """None if the failure came before there was a program."""
    binary: Path | None
    """The program that ran, if one did."""
    kernels: tuple[KernelLaunches, ...] = ()
    timing: Timing | None = None
    profile: Profile | None = None
    findings: tuple[Finding, ...] = ()
    listing: Listing | None = None
    failure: str | None = None
    """Why the run failed. A failed launch leaves `returncode` at 0."""
    arrays: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """The outputs that were asked for, by name."""
    notices: tuple[str, ...] = ()
    """The compiler's warnings, the CUDA calls that failed, and every other remark on the way."""
    trace: Trace | None = None
    checked: float | None = None
    """The share of the run's blocks that the CPU target checked, from 0 to 1. None on a GPU."""
    watched: tuple[Watched, ...] = ()
    failure_kind: FailureKind | None = None

    @property
    def timeline(self) -> tuple[Work, ...]:
        """A row for each launch and copy, under `-p -l nsys`."""
        return self.profile.timeline if self.profile else ()

    @classmethod
    def of_failure(cls, error: CudaError) -> RunResult:
        return cls("", 1, None, None, failure=str(error), failure_kind=error.kind)

    def to_dict(self) -> dict[str, Any]:
        """Fit for `json.dumps`: an array becomes lists, and a number that JSON lacks a string."""
        names = [*(each.name for each in fields(self)), "timeline"]
        return {name: _plain(getattr(self, name)) for name in names}


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        value = vars(value)
    elif hasattr(value, "tolist"):
        value = value.tolist()
    match value:
        case Mapping():
            return {key: _plain(each) for key, each in value.items()}
        case list() | tuple():
            return [_plain(each) for each in value]
        case complex():
            return _plain([value.real, value.imag])
        case float() if not math.isfinite(value):
            return str(value)
        case Path():
            return str(value)
    return value
