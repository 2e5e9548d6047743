"""The events that runtime/checks/sanitize/findings.cpp records."""

from typing import NotRequired

from nvcc_plugin.program.events import Event

Site = list[int]
"""Addresses in the program: one in a function, then those of the calls that led there."""


class Finding(Event):
    id: int
    problem: str
    is_sanitizing: int
    """Whether everything was checked, as under --sanitize."""
    is_fault: int
    code: Site
    address: int
    size: int
    is_write: int
    is_atomic: int
    thread: int

    arose_after: NotRequired[int]
    """If it was reported late, the `id` of the last finding before its cause, or 0."""

    # In a kernel.
    kernel: NotRequired[str]
    grid: NotRequired[list[int]]
    block_size: NotRequired[list[int]]
    block: NotRequired[list[int]]
    masks: NotRequired[str]
    """For an unwritten read, the parameters whose arrays hold only zeros and one other value."""

    # The earlier of two accesses.
    other_code: NotRequired[Site]
    other_is_write: NotRequired[int]
    other_is_atomic: NotRequired[int]
    other_thread: NotRequired[int]
    blocks_apart: NotRequired[int]

    # Commands of streams: each is a mangled kernel or a function of the API.
    work: NotRequired[str]
    work_is_kernel: NotRequired[int]
    is_in_default_stream: NotRequired[int]
    other_work: NotRequired[str]
    other_work_is_kernel: NotRequired[int]
    other_is_in_default_stream: NotRequired[int]

    # Of arithmetic, subscripts and limits.
    type: NotRequired[str]
    value: NotRequired[str]
    limit: NotRequired[int]
    column: NotRequired[int]

    # The allocation or variable.
    memory: NotRequired[str]
    name: NotRequired[str]
    bytes: NotRequired[int]
    offset: NotRequired[int]
    pitch: NotRequired[int]
    row_bytes: NotRequired[int]
    item_bytes: NotRequired[int]
    array: NotRequired[str]
    array_offset: NotRequired[int]
    element_bytes: NotRequired[int]
    row_extents: NotRequired[list[int]]
    allocated_at: NotRequired[Site]
    freed_at: NotRequired[Site]


class FindingCount(Event):
    id: int
    count: int
    """0 for a finding that was withdrawn."""


class Interrupted(Event):
    """Where a kernel was when the program was told to end."""

    kernel: str
    block: list[int]
    thread: NotRequired[list[int]]
    callers: Site
