"""Puts nvcc's count of each kernel's registers into the CPU's object of the same source.

It reads only nvcc's messages. runtime/engine/registers.cpp reads the counts.
"""

import re
from pathlib import Path

from nvcc_plugin import cache
from nvcc_plugin.targets.cpu import elf
from nvcc_plugin.targets.protocol import Object

COUNTING_FLAG = "--resource-usage"

_KERNEL = re.compile(r"Compiling entry function '(\w+)'.*?Used (\d+) registers", re.DOTALL)
_USAGE_LINE = re.compile(
    r"(?m)^(?:(?:ptxas|nvlink) info *:| +\d+ bytes stack frame|nvcc warning *: Resource usage).*\n?"
)
_SECTION = b"nvcc_plugin_registers"
_NEVER_LIMITING = 32


def with_register_counts(built: Object, nvcc_log: str) -> Object:
    """`nvcc_log` is from a build with `COUNTING_FLAG`. Most objects are returned as they are."""
    least: dict[str, int] = {}
    for symbol, count in _KERNEL.findall(nvcc_log):
        # Of several architectures' counts, only the least is sure to refuse a launch.
        least[symbol] = min(int(count), least.get(symbol, int(count)))
    table = "".join(
        f"{name}\0{count}\0"
        for symbol, count in least.items()
        if count > _NEVER_LIMITING
        for name in _runtime_names(symbol)
    ).encode()
    if not table:
        return built

    def make(folder: Path) -> cache.Made:
        file = elf.read(built.path.read_bytes())
        file.sections.append(elf.Section(_SECTION, elf.PROGBITS, elf.ALLOC, table, len(table), 1))
        (folder / built.path.name).write_bytes(elf.write(file))
        return cache.Made()

    try:
        entry = cache.fetch(["cpu object with registers", built.digest, table], make)
    except elf.UnsupportedObjectError:
        return built
    return built._replace(path=entry.folder / built.path.name, digest=entry.digest)


def without_counts(nvcc_log: str) -> str:
    return _USAGE_LINE.sub("", nvcc_log)


def _runtime_names(symbol: str) -> list[str]:
    """The runtime knows a kernel as the scope of a local class, whose linkage shows differently."""
    if not symbol.startswith("_Z"):
        return [f"_Z{len(symbol)}{symbol}"]
    return [symbol, f"_ZL{symbol[2:]}"] if symbol[2].isdigit() else [symbol]
