"""Thins out the callbacks in instrumented x86-64 code, since even an empty one takes a nanosecond.

One that is in no form known here stays as it is, which only costs time.
"""

import re
from itertools import pairwise

from nvcc_plugin.targets.cpu import elf
from nvcc_plugin.targets.cpu.elf import ObjectFile, Relocation, Section, Symbol

_ACCESS = re.compile(rb"__tsan_(?:read|write)\d+")
_BASIC_BLOCK = b"__sanitizer_cov_trace_pc"
_JOINABLE = re.compile(
    rb"__sanitizer_cov_trace_((?:const_)?cmp[1248fd])|__tsan_(read4|write4)"
    rb"|_ZN11nvcc_plugin6engine20(next_observed_thread)Ev"
)

# From the ELF supplement and the processor's manual.
_THREAD_LOCAL_OFFSET = 23
_CALL = 0xE8
_ADDRESS_AS_ARGUMENT = re.compile(rb"[\x48\x49]\x8d[\xb8-\xbf]....\xe8", re.DOTALL)  # lea; call
_MAY_LEAVE = re.compile(rb"[\xc3\xe8\xe9\xeb]")  # ret, call and jmp. Indirect ones go by a thunk.
_NO_OPERATION = b"\x0f\x1f\x44\0\0"


def drop_thread_local_accesses(file: ObjectFile) -> None:
    """The checks ignore `threadIdx`, the references behind `__shared__` variables and the engine's
    own state, which are a third of what a small kernel announces."""
    for section in _code_in(file):
        offsets = {each.offset for each in section.relocations if each.kind == _THREAD_LOCAL_OFFSET}
        calls = {
            each
            for each in section.relocations
            if each.offset - 5 in offsets and _ACCESS.fullmatch(each.symbol.name)
            if _ADDRESS_AS_ARGUMENT.fullmatch(section.data, each.offset - 8, each.offset)
        }
        _drop(section, calls)


def join_blocks_to_next_calls(file: ObjectFile) -> None:
    """The start of a basic block is announced together with the first thing that it does.

    runtime/checks/sanitize/paths.cpp has the functions that do both.
    """
    joined: dict[bytes, Symbol] = {}
    for section in _code_in(file):
        others = (each for each in section.relocations if each.kind != _THREAD_LOCAL_OFFSET)
        blocks, replaced = set(), {}
        for block, then in pairwise(sorted(others, key=lambda each: each.offset)):
            kind = block.symbol.name == _BASIC_BLOCK and _JOINABLE.fullmatch(then.symbol.name)
            if kind and _leads_straight_to(section, block, then):
                name = b"__nvcc_plugin_block_" + b"".join(kind.groups(b""))
                replaced[then] = then._replace(symbol=joined.setdefault(name, Symbol(name)))
                blocks.add(block)
        section.relocations = [replaced.get(each, each) for each in section.relocations]
        _drop(section, blocks)
    file.symbols += joined.values()


def _code_in(file: ObjectFile) -> list[Section]:
    sections = file.sections if file.machine == elf.X86_64 else []
    return [each for each in sections if each.flags & elf.EXECUTABLE]


def _leads_straight_to(section: Section, call: Relocation, later: Relocation) -> bool:
    """A conditional jump would begin another block, unless it is one that comes back."""
    are_calls = section.data[call.offset - 1] == section.data[later.offset - 1] == _CALL
    return are_calls and not _MAY_LEAVE.search(section.data, call.offset + 4, later.offset - 1)


def _drop(section: Section, calls: set[Relocation]) -> None:
    if not calls:
        return
    code = bytearray(section.data)
    for each in calls:
        code[each.offset - 1 : each.offset + 4] = _NO_OPERATION
    section.data = bytes(code)
    section.relocations = [each for each in section.relocations if each not in calls]
