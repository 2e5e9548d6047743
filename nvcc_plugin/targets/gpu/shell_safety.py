"""nvcc runs its steps through a shell and splits values at commas. Keeps both from user text."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.build.dependencies import read_depfile
from nvcc_plugin.build.flags import Flags
from nvcc_plugin.errors import UsageError

_PLAIN_PATH = re.compile(r"[\w./+@%-]+", re.ASCII)
_BREAKS_QUOTES = re.compile(r'[$`",\\\n]|^-')
_EXPANDS = re.compile(r"[$`\n]")
_RUNS_A_COMMAND = re.compile(r"\$\(|`")
_ENDS_A_COMMAND = re.compile(r"[;&|<>()]")


def check_flags(flags: Flags) -> None:
    for flag in flags.items:
        typed = " ".join(flag.words)
        # nvcc quotes a macro's value, but passes others on bare.
        found = _EXPANDS.search(typed)
        if not found and flag.name not in ("-D", "-I", "-L", "-include", "-isystem", ""):
            found = _ENDS_A_COMMAND.search(typed)
        if found or '\\"' in typed:
            character = found[0] if found else '\\"'
            hint = " If it names a variable, define that first." if character == "$" else ""
            raise UsageError(
                f"The compiler flag {typed} holds {character!r}, "
                f"which nvcc would hand to a shell.{hint}"
            )


def refuse_commands(words: Iterable[str]) -> None:
    for word in words:
        if found := _RUNS_A_COMMAND.search(word):
            raise UsageError(f"{word} holds {found[0]!r}, which nvcc would hand to a shell to run.")


def survives_quotes(path: Path) -> bool:
    """nvcc puts a path in double quotes, after it has split it at commas."""
    return not _BREAKS_QUOTES.search(str(path))


class Scratch(NamedTuple):
    """A folder with a plain name, through which awkward paths can be reached."""

    path: Path
    project_folder: Path

    def plain(self, path: Path, *, in_a_flag: bool = False) -> str:
        """In a flag's value, nvcc also takes an apostrophe for a quote."""
        if survives_quotes(path) and not (in_a_flag and "'" in str(path)):
            return str(path)
        link = self._alias(path, "link")
        link.symlink_to(self.project_folder / path)
        return str(link)

    def plain_source(self, source: Path) -> str:
        """nvcc also passes on a source's real path, so a link will not do: include it instead."""
        real = os.path.realpath(self.project_folder / source)
        awkward = re.search(r'[$`\n]|\\"', real) or not survives_quotes(source)
        if not awkward and source.suffix.islower():  # nvcc knows no .CU.
            return str(source)
        stub = self._alias(Path(f"stub_{source.stem}{source.suffix.lower()}"), "stub")
        name = f"<{source}>" if '"' in str(source) else f'"{source}"'
        stub.write_bytes(os.fsencode(f"#include {name}\n"))
        return str(stub)

    def resolve(self, path: str) -> str:
        """The lasting name of a path that a tool reported."""
        return os.path.realpath(path) if path.startswith(str(self.path)) else path

    def files_read(self) -> list[str]:
        """By their lasting names, from the depfiles that were written here."""
        named = {name: None for file in self.path.glob("*.d") for name in read_depfile(file)}
        return [name for name in map(self.resolve, named) if not name.startswith(str(self.path))]

    def restore(self, log: str, spelled: Callable[[str], str] = str) -> str:
        """Put the user's own paths back into a tool's messages."""
        for link in self.path.glob("link*/*"):
            log = log.replace(str(link), spelled(str(link.readlink())))
        return log

    def _alias(self, path: Path, kind: str) -> Path:
        holder = Path(tempfile.mkdtemp(prefix=kind, dir=self.path))
        return holder / re.sub(r"[^\w.]", "_", path.name, flags=re.ASCII)


@contextmanager
def scratch_in(entry_folder: Path, project_folder: Path) -> Iterator[Scratch]:
    parents = (str(entry_folder), tempfile.gettempdir(), "/tmp")
    parent = next(each for each in parents if _PLAIN_PATH.fullmatch(each))
    with tempfile.TemporaryDirectory(prefix="work", dir=parent) as name:
        yield Scratch(Path(name), project_folder)
