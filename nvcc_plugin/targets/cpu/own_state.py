"""Removes the calls with which instrumented code announces a use of a thread-local variable.

Those are `threadIdx`, the references behind `__shared__` variables and the engine's own state. The
checks ignore them, but they are a third of a small kernel's callbacks, and even an empty one costs.
"""

import re

from nvcc_plugin.targets.cpu import elf

_CALLBACK = re.compile(rb"__tsan_(?:read|write)\d+")

# From the x86-64 ELF supplement and the processor's manual.
_THREAD_LOCAL_OFFSET = 23
_ADDRESS_AS_ARGUMENT = re.compile(rb"[\x48\x49]\x8d[\xb8-\xbf]....\xe8", re.DOTALL)  # lea; call
_NO_OPERATION = b"\x0f\x1f\x44\0\0"


def drop_needless_callbacks(file: elf.ObjectFile) -> None:
    """One in any other form stays, and the runtime then ignores it."""
    for section in file.sections if file.machine == elf.X86_64 else ():
        offsets = {each.offset for each in section.relocations if each.kind == _THREAD_LOCAL_OFFSET}
        calls = {
            each
            for each in section.relocations
            if each.offset - 5 in offsets and _CALLBACK.fullmatch(each.symbol.name)
            if _ADDRESS_AS_ARGUMENT.fullmatch(section.data, each.offset - 8, each.offset)
        }
        if calls:
            code = bytearray(section.data)
            for each in calls:
                code[each.offset - 1 : each.offset + 4] = _NO_OPERATION
            section.data = bytes(code)
            section.relocations = [each for each in section.relocations if each not in calls]
