"""Spells out the flags that come from the environment or from files.

Everything after this, the cache's key too, then sees all of a build's flags.
"""

import os
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from nvcc_plugin.build.flags import Flag, Flags, flag_for_each
from nvcc_plugin.errors import UsageError
from nvcc_plugin.files import read_text
from nvcc_plugin.toolchain.nvcc import FLAG_VARIABLES

_DEEPEST_FILE = 10


def all_flags(arguments: Iterable[str], folder: Path) -> Flags:
    before, after = (_split(os.environ.get(name, ""), name) for name in FLAG_VARIABLES)
    return Flags(tuple(_expanded([*before, *arguments, *after], folder, _DEEPEST_FILE)))


def _expanded(words: Iterable[str], folder: Path, room: int) -> Iterator[Flag]:
    if not room:
        raise UsageError("Files of compiler flags name each other in a circle.")
    for flag in Flags.parse(words).items:
        values = Flags((flag,)).values(flag.name)
        if flag.name == "-optf":
            for name in ",".join(values).split(","):
                yield from _expanded(_read(folder, name), folder, room - 1)
        elif flag.name in ("-Xcompiler", "-Xlinker") and any(each[0] == "@" for each in values):
            passed_on = (_read(folder, each[1:]) if each[0] == "@" else [each] for each in values)
            spelled_out = flag_for_each(flag.name, (word for some in passed_on for word in some))
            yield from _expanded(spelled_out, folder, room - 1)
        else:
            yield flag


def _read(folder: Path, name: str) -> list[str]:
    try:
        return _split(read_text(folder / name), name)
    except OSError as error:
        raise UsageError(f"The file of flags {name} cannot be read: {error.strerror}.") from None


def _split(text: str, origin: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(f"The compiler flags in {origin} cannot be read: {error}.") from None
