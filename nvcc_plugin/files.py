"""Reading text, and writing files so that a crash or a full disk never leaves half of one."""

import hashlib
import os
import re
import secrets
import stat
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

Writer = Callable[[BinaryIO], object]

_EXECUTE_BITS = stat.S_IXUSR | stat.S_IXGRP | stat.S_IXOTH


def read_text(path: Path) -> str:
    """Bytes that are not UTF-8 are kept as surrogate escapes."""
    return path.read_bytes().decode("utf-8-sig", "surrogateescape")


def text_if_any(path: Path) -> str:
    """For a log or a note that a program may not have written."""
    return path.read_text(errors="replace") if path.is_file() else ""


def decoded(output: bytes | bytearray) -> str:
    """For a tool's output, whose file names must still open where Python's are not in UTF-8."""
    if sys.getfilesystemencoding() == "utf-8":
        return output.decode(errors="replace")
    return os.fsdecode(bytes(output))


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """For a file of our own, so a link in its place is replaced. The umask narrows `mode`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _draft_of(path, mode) as draft, draft:
        draft.write(data)


def replace_file(path: Path, data: bytes, *, is_program: bool = False) -> None:
    replace_files({path: lambda file: file.write(data)}, are_programs=is_program)


def replace_files(writers: Mapping[Path, Writer], *, are_programs: bool = False) -> None:
    """Whatever replaces a user's file goes through here. None changes until all are written.

    A link stays a link to the new content, a file keeps its mode and owner, and a device or a pipe
    is written through.
    """
    with ExitStack() as drafts:
        for path, write in writers.items():
            if path.exists() and not path.is_file():
                with _naming(path), path.open("wb") as stream:
                    write(stream)
                continue
            real = Path(os.path.realpath(path))
            old = real.stat() if real.exists() else None
            mode = _mode_after(old, is_program=are_programs)
            with _naming(path), drafts.enter_context(_draft_of(real, mode)) as draft:
                if old:
                    _inherit(draft, old, mode)
                write(draft)


def _mode_after(old: os.stat_result | None, *, is_program: bool) -> int:
    mode = stat.S_IMODE(old.st_mode) if old else 0o666
    return mode | (mode >> 2 & _EXECUTE_BITS) if is_program else mode


def _inherit(draft: BinaryIO, old: os.stat_result, mode: int) -> None:
    """A mounted drive may refuse both, and then has one mode and owner for all its files."""
    with suppress(OSError):
        os.fchown(draft.fileno(), old.st_uid, old.st_gid)
    with suppress(OSError):
        os.fchmod(draft.fileno(), mode)


@contextmanager
def _draft_of(path: Path, mode: int) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` if the block succeeds. The caller closes it."""
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with _naming(path):
            yield os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb")
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A failed write names no file, and a draft's name means nothing to the user."""
    try:
        yield
    except OSError as error:
        if error.filename is None or str(error.filename).endswith(".part"):
            error.filename, error.filename2 = os.fspath(path), None
        raise


def tidy(path: str | Path) -> str:
    """Without `..`, which after a symbolic link does not simply undo the step before it."""
    short = os.path.normpath(path)
    is_same = ".." not in str(path) or os.path.realpath(short) == os.path.realpath(path)
    return short if is_same else os.path.realpath(path)


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_digest(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def all_but_newest(kept: int, folder: Path, pattern: re.Pattern[str]) -> list[Path]:
    """The entries of `folder` whose names match, less the `kept` that changed last."""
    ages = {}
    for path in folder.iterdir():
        if pattern.fullmatch(path.name):
            with suppress(FileNotFoundError):
                ages[path] = path.stat().st_mtime_ns
    return sorted(ages, key=ages.__getitem__, reverse=True)[kept:]
