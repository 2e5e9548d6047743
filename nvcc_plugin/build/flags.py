"""Compiler arguments in nvcc's spelling, parsed so that either target can use them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.common.nvcc_flags import is_nvccs, needs_next_word, split_flag
from nvcc_plugin.errors import UsageError

FILE = ""
"""The name of a word that is no flag: an object or a library to link."""

FORWARDING_FLAGS = ("-forward-unknown-to-host-compiler", "-forward-unknown-opts")

_HOST_COMPILERS = re.compile(r"-[Wfmg]|-pthread$|-pedantic|-pipe$|-ansi$|-static|-Ofast$")
_LISTS = ("-I", "-L", "-l", "-isystem", "-include", "-D", "-U", "-Xcompiler", "-Xlinker")


class Flag(NamedTuple):
    name: str
    """nvcc's short name, such as `-arch`; the whole word for a flag that is not known here."""
    value: str | None
    words: tuple[str, ...]

    @property
    def is_known(self) -> bool:
        return self.name == FILE or split_flag(self.words[0]) is not None


@dataclass(frozen=True)
class Flags:
    items: tuple[Flag, ...] = ()

    @classmethod
    def parse(cls, arguments: Iterable[str]) -> "Flags":
        items = []
        words = iter(arguments)
        for word in words:
            if not word.startswith("-"):
                items.append(Flag(FILE, word, (word,)))
                continue
            name, value = split_flag(word) or (word, None)
            if not needs_next_word(word):
                items.append(Flag(name, value, (word,)))
            elif (value := next(words, None)) is None:
                raise UsageError(f"The compiler flag {word} needs a value.")
            else:
                items.append(Flag(name, value, (word, value)))
        return cls(tuple(items))

    @property
    def words(self) -> list[str]:
        return [word for flag in self.items for word in flag.words]

    def has(self, *names: str) -> bool:
        return any(flag.name in names for flag in self.items)

    def last(self, name: str) -> str | None:
        return next((flag.value for flag in reversed(self.items) if flag.name == name), None)

    def values(self, name: str) -> list[str]:
        """Every value given for `name`, split as nvcc splits it."""
        values = [flag.value for flag in self.items if flag.name == name and flag.value]
        if name in _LISTS:
            values = [part for value in values for part in _split_list(value)]
        if name in ("-Xcompiler", "-Xlinker"):
            values = [word for value in values for word in value.split()]
        return values

    @property
    def include_dirs(self) -> list[str]:
        """Every folder that these flags add to the search for headers."""
        host = " ".join(self.values("-Xcompiler"))
        passed_on = re.findall(r"(?:^| )-(?:I|isystem|iquote|idirafter) ?(\S+)", host)
        return [*self.values("-I"), *self.values("-isystem"), *passed_on]

    @property
    def macros(self) -> list[str]:
        """Each -D and -U as one word for the host compiler, in the order given."""
        chosen = self.only("-D", "-U").items
        return [each.name + value for each in chosen for value in Flags((each,)).values(each.name)]

    @property
    def unknown(self) -> list[str]:
        """Those that nvcc would refuse."""
        if self.has(*FORWARDING_FLAGS):
            return []
        return [f.name for f in self.items if f.name != FILE and not is_nvccs(f.words[0])]

    def only(self, *names: str) -> "Flags":
        return Flags(tuple(flag for flag in self.items if flag.name in names))

    def without(self, *names: str) -> "Flags":
        return Flags(tuple(flag for flag in self.items if flag.name not in names))

    def plus(self, *arguments: str) -> "Flags":
        return Flags(self.items + Flags.parse(arguments).items)


def check_known(flags: Flags, warn: Callable[[str], None]) -> None:
    """For a build that nvcc does not see. The host compiler's own flags have always passed here."""
    for name in flags.unknown:
        cure = f"give it to the host compiler with -Xcompiler {name}."
        if not is_host_compilers(name):
            raise UsageError(f"nvcc has no flag {name}. Check its spelling, or {cure}")
        warn(f"Note: {name} was ignored, and nvcc would refuse it. To use it, {cure}")


def is_host_compilers(flag: str) -> bool:
    return bool(_HOST_COMPILERS.match(flag))


def flag_for_each(name: str, values: Iterable[str | Path]) -> list[str]:
    """The words that give each value whole, though nvcc splits a value at its commas."""
    return [word for each in values for word in (name, str(each).replace(",", "\\,"))]


def path_flag(name: str, path: Path) -> list[str]:
    return flag_for_each(name, [path])


def _split_list(value: str) -> list[str]:
    """Commas separate, except after a backslash or between double quotes."""
    parts = [""]
    quoted = False
    for character in value:
        if character == "," and parts[-1].endswith("\\"):
            parts[-1] = parts[-1][:-1] + ","
        elif character == "," and not quoted:
            parts.append("")
        else:
            quoted ^= character == '"'
            parts[-1] += character
    return [part for part in parts if part]
