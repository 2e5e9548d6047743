"""The events that runtime/checks/profile/launch_trace.cpp records."""

from nvcc_plugin.program.events import Event, KernelEvent

Runs = list[int]
"""A count of numbers, and then the start and the end of each of their first runs."""


class TraceLaunch(KernelEvent):
    launch: int
    busy_threads: int
    has_more_arrays: int


class OfArray(Event):
    launch: int
    array: int


class TraceArray(OfArray):
    name: str
    is_shared: int
    is_too_large: int
    origin: int
    element_bytes: int
    first_index: int
    count: int
    row_extents: list[int]


class TraceUse(OfArray):
    is_write: int
    accesses: int
    untouched: Runs
    untouched_rows: Runs
    untouched_columns: Runs
    several: Runs
    atomic: Runs
    outside: list[int]
    """How many accesses, and their lowest and highest element."""


class TraceCells(OfArray):
    is_write: int
    height: int
    width: int
    cells: list[int]


class TraceRequest(OfArray):
    code: list[int]
    operation: str
    block: int
    warp: int
    width: int
    addresses: list[int]
    """0 for an idle lane."""
    cost: int
    ideal_cost: int
