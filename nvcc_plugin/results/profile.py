"""What `-p` measured on a GPU, or estimated on the CPU.

A figure that was not collected is None. Launches of one kernel with one grid and block are
grouped, and rows of different kinds join on the kernel's name, `grid` and `block`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from nvcc_plugin.results.place import Place
from nvcc_plugin.results.run import Triple

KERNELS_IN_DETAIL = 8
SECTOR_BYTES = 32


def ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None


def _total(*parts: float | None) -> float | None:
    known = [part for part in parts if part is not None]
    return sum(known) if known else None


@dataclass(frozen=True)
class KernelProfile:
    """Figures are for one launch: the mean, where several were grouped."""

    name: str
    launches: int
    grid: Triple
    block: Triple
    global_load_requests: float | None = None
    """A request is one warp executing one memory instruction."""
    global_load_sectors: float | None = None
    """A sector is an aligned piece of 32 bytes."""
    global_store_requests: float | None = None
    global_store_sectors: float | None = None
    shared_requests: float | None = None
    bank_conflicts: float | None = None
    """Passes through shared memory beyond those that the requests' sizes need."""
    atomic_requests: float | None = None
    """In global and shared memory. Only the CPU target counts these."""
    atomic_collisions: float | None = None
    """Summed over atomic requests: the lanes, beyond the first, on the most wanted address."""
    sectors_per_load: float | None = field(init=False)
    sectors_per_store: float | None = field(init=False)
    duration_seconds: float | None = None
    compute_percent: float | None = None
    memory_percent: float | None = None
    """Of the busiest part of the memory system, which need not be DRAM."""
    dram_percent: float | None = None
    occupancy_percent: float | None = None
    max_occupancy_percent: float | None = None
    registers: int | None = None
    multiprocessors: int | None = None
    fp32_flops_per_second: float | None = None
    fp64_flops_per_second: float | None = None
    peak_fp32_flops_per_second: float | None = None
    peak_fp64_flops_per_second: float | None = None
    dram_bytes_per_second: float | None = None
    peak_dram_bytes_per_second: float | None = None
    verdict: str = ""
    global_atomic_requests: float | None = None
    global_atomic_sectors: float | None = None
    branches: float | None = None
    """How often a warp met a branch that goes both ways in this program. Only on the CPU target."""
    divergent_branches: float | None = None
    """Those at which its lanes parted."""
    model_cycles: float | None = None
    """This and the rest, up to `model_terms`, are the CPU target's. It is a cost, and no time."""
    multiprocessor_percent: float | None = None
    """How evenly the blocks fill the multiprocessors: 2.5 for one block on forty."""
    lane_percent: float | None = None
    """The lanes of a warp that take part in its average instruction."""
    occupancy_limit: str | None = None
    instructions: float | None = None
    """An estimate of those that warps issue."""
    fp64_instructions: float | None = None
    barriers: float | None = None
    """Summed over the blocks."""
    constant_requests: float | None = None
    constant_conflicts: float | None = None
    """The addresses, beyond the first, that a warp's reads of __constant__ memory want."""
    model_terms: Mapping[str, float] = field(default_factory=dict, hash=False)
    """The parts of `model_cycles`, by name."""
    global_requests: float | None = field(init=False)
    global_bytes: float | None = field(init=False)
    """The total traffic: all the sectors that loads, stores and atomics touch."""

    def __post_init__(self) -> None:
        # Fields rather than properties, so that they become columns of a DataFrame.
        loads = ratio(self.global_load_sectors, self.global_load_requests)
        stores = ratio(self.global_store_sectors, self.global_store_requests)
        object.__setattr__(self, "sectors_per_load", loads)
        object.__setattr__(self, "sectors_per_store", stores)
        requests = (self.global_load_requests, self.global_store_requests)
        sectors = _total(
            self.global_load_sectors, self.global_store_sectors, self.global_atomic_sectors
        )
        object.__setattr__(self, "global_requests", _total(*requests, self.global_atomic_requests))
        object.__setattr__(self, "global_bytes", sectors and sectors * SECTOR_BYTES)

    @property
    def cost(self) -> float:
        """Ranks the kernels of one profile: by time where it was measured, else by the model."""
        return self.launches * (self.duration_seconds or self.model_cycles or 0)


@dataclass(frozen=True)
class KernelDetail:
    """A row that belongs to one `KernelProfile`."""

    kernel: str
    grid: Triple
    block: Triple

    def describes(self, kernel: KernelProfile) -> bool:
        return (self.kernel, self.grid, self.block) == (kernel.name, kernel.grid, kernel.block)


@dataclass(frozen=True)
class LineProfile(KernelDetail):
    """One source line's part in one launch. Loads, stores and atomics are counted together."""

    file: str
    line: int
    text: str
    global_requests: float | None = None
    global_sectors: float | None = None
    ideal_global_sectors: float | None = None
    """The sectors that the same bytes would fill if neighbouring lanes' lay side by side."""
    sectors_per_request: float | None = field(init=False)
    shared_requests: float | None = None
    bank_conflicts: float | None = None
    atomic_requests: float | None = None
    atomic_collisions: float | None = None
    samples: float | None = None
    """How often ncu's sampler found a warp on this line."""
    branches: float | None = None
    divergent_branches: float | None = None
    fp64_instructions: float | None = None
    constant_conflicts: float | None = None

    def __post_init__(self) -> None:
        per_request = ratio(self.global_sectors, self.global_requests)
        object.__setattr__(self, "sectors_per_request", per_request)

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.text)


@dataclass(frozen=True)
class Advice(KernelDetail):
    """One of ncu's rules, or a remark of ours. One on the timeline has no kernel's name."""

    title: str
    text: str
    speedup_percent: float | None = None
    speedup_scope: Literal["kernel", "unit"] | None = None
    """Whether ncu's estimate is of the kernel's duration or of one hardware unit's efficiency."""
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Metric(KernelDetail):
    """A figure that the user asked ncu for."""

    section: str
    name: str
    value: float | str
    unit: str


@dataclass(frozen=True)
class Activity:
    """A row of Nsight Systems' summary, other than a kernel."""

    kind: Literal["transfer", "api", "nvtx", "os"]
    name: str
    count: int
    total_seconds: float
    median_seconds: float
    total_bytes: float | None = None


@dataclass(frozen=True)
class Work:
    """A launch, copy or fill in the timeline."""

    name: str
    stream: int
    """On the CPU target 0 is the default stream, and the others count from 1 as they are used."""
    kind: Literal["kernel", "to device", "to host", "other"]
    start: float
    """As a share of the whole timeline, like `end`."""
    end: float
    seconds: float | None = None
    """Its duration, where that was measured."""
    bytes: int | None = None
    is_pageable: bool = False
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Profile:
    source: Literal["ncu", "nsys", "cpu"]
    kernels: tuple[KernelProfile, ...]
    lines: tuple[LineProfile, ...] = ()
    advice: tuple[Advice, ...] = ()
    """For each kernel, the most promising first."""
    metrics: tuple[Metric, ...] = ()
    activities: tuple[Activity, ...] = ()
    notes: tuple[str, ...] = ()
    report: Path | None = None
    device: str | None = None
    timeline: tuple[Work, ...] = ()
    sources: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    """The lines of each file that `lines` names."""


def heaviest(kernels: Sequence[KernelProfile]) -> list[KernelProfile]:
    """The few kernels that deserve a look at their lines, in their original order."""
    chosen = sorted(kernels, key=lambda kernel: kernel.cost, reverse=True)[:KERNELS_IN_DETAIL]
    return [kernel for kernel in kernels if kernel in chosen]
