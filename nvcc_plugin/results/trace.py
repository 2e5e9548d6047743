"""What `--trace` saw: which thread touched which element, in one launch of each kernel."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from nvcc_plugin.results.place import Place
from nvcc_plugin.results.run import Triple

Space = Literal["global", "shared"]

WARP_SIZE = 32


def subscript(index: int, row_extents: Sequence[int]) -> str:
    """`[3][5]` for a flat index into an array whose axes after the first have these lengths."""
    parts = []
    for extent in reversed(row_extents):
        index, part = divmod(index, extent)
        parts.append(part)
    return "".join(f"[{part}]" for part in reversed([*parts, index]))


@dataclass(frozen=True)
class Indices:
    """Some elements of an array, by their flat indices."""

    count: int = 0
    ranges: tuple[tuple[int, int], ...] = ()
    """The first few runs of them, each as the arguments of a `range`."""

    @property
    def is_whole(self) -> bool:
        return sum(end - start for start, end in self.ranges) == self.count


class Cell(NamedTuple):
    """The first thread to touch an element or a bin. Its numbers count with x running fastest."""

    block: int
    thread: int
    is_partly_untouched: bool
    has_several_writers: bool


@dataclass(frozen=True)
class ArrayUse:
    """One array's reads, or its writes, in which atomics count. A shared array's are block 0's."""

    name: str
    space: Space
    access: Literal["read", "write"]
    shape: tuple[int, ...]
    """As declared, or else as the accesses suggest."""
    element_bytes: int
    first_index: int
    """Negative if the kernel reaches back from a pointer into the middle of an allocation."""
    accesses: int
    untouched: Indices
    by_several_threads: Indices
    """Without those that only atomics touch."""
    out_of_bounds: int
    """Accesses to elements that the array does not have."""
    facts: tuple[str, ...]
    warnings: tuple[str, ...]
    """The facts that are likely to be bugs."""
    bin_shape: tuple[int, int]
    """The rows and columns of elements that one cell stands for."""
    cells: tuple[Cell | None, ...] = field(repr=False)
    """Row by row, with None for what no thread touched."""


@dataclass(frozen=True)
class WarpRequest:
    """The worst request of the instruction that costs the most in global or in shared memory."""

    array: str
    space: Space
    operation: str
    place: Place | None
    block: Triple
    warp: int
    bytes_per_lane: int
    elements: tuple[int | None, ...]
    """For each lane its flat index, or None if it is idle."""
    offsets: tuple[int | None, ...]
    """The same in bytes, from an address that begins a sector and lies in bank 0."""
    cost: int
    """Sectors of global memory, or passes through shared memory."""
    ideal_cost: int
    is_wasteful: bool
    facts: tuple[str, ...]


@dataclass(frozen=True)
class KernelTrace:
    """The first of the launches of one kernel with one grid and block."""

    name: str
    launches: int
    grid: Triple
    block: Triple
    idle_threads: int
    """Those that touch no array."""
    arrays: tuple[ArrayUse, ...]
    requests: tuple[WarpRequest, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Trace:
    kernels: tuple[KernelTrace, ...]
    notes: tuple[str, ...] = ()

    @property
    def warnings(self) -> tuple[str, ...]:
        uses = (use for kernel in self.kernels for use in kernel.arrays)
        return tuple(warning for use in uses for warning in use.warnings)
