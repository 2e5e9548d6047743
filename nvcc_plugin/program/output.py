"""Shows a program's output as it comes, in bounded memory however much there is."""

import codecs
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

HEAD_BYTES = 256 << 10
LONG_HEAD_BYTES = 64 << 20
TAIL_BYTES = 64 << 10
LOG_BYTES = 256 << 20


class BoundedOutput:
    """The head streams. Past it, output goes to a log file, and its tail is shown at the end."""

    def __init__(
        self,
        show: Callable[[str], None],
        log: Path | None,
        log_name: str = "",
        head_bytes: int = HEAD_BYTES,
    ) -> None:
        self._head_bytes = head_bytes
        self._show = show
        self._log_path = log
        self._log_name = log_name
        self._log: BinaryIO | None = None
        self._logged = 0
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._head = bytearray()
        self._tail = bytearray()
        self._total = 0
        self._shown: list[str] = []

    def write(self, data: bytes) -> None:
        room = self._head_bytes - len(self._head)
        head, rest = data[:room], data[room:]
        self._head += head
        self._emit(self._decoder.decode(head))
        self._total += len(data)
        if not rest:
            return
        self._tail += rest
        if len(self._tail) > TAIL_BYTES and self._total - len(self._tail) == self._head_bytes:
            self._overflow()
        elif self._log:
            self._write_log(rest)
        del self._tail[:-TAIL_BYTES]

    @property
    def skipped_bytes(self) -> int:
        return self._total - len(self._head) - len(self._tail)

    def close(self) -> str:
        """Returns all that was shown."""
        if skipped := self.skipped_bytes:
            self._decoder.reset()
            self._tail = self._tail.lstrip(bytes(range(0x80, 0xC0)))  # Half a character.
            self._emit(f"[{skipped:,} bytes are not shown. The last 64 KB follow.]\n")
        self._emit(self._decoder.decode(bytes(self._tail), final=True))
        if self._log:
            with suppress(OSError):
                self._log.close()
        return "".join(self._shown)

    def _overflow(self) -> None:
        where = ""
        if self._log_path:
            try:
                self._log = self._log_path.open("wb")
                self._write_log(self._head + self._tail)
                where = f" Up to 256 MB of it is in {self._log_name}"
            except OSError as error:
                where = f" No log could be written: {error.strerror}."
        self._emit(f"\n[The output is too long to show whole.{where}]\n")

    def _write_log(self, data: bytes | bytearray) -> None:
        assert self._log
        try:
            self._logged += self._log.write(data[: LOG_BYTES - self._logged])
        except OSError as error:
            self._logged = LOG_BYTES
            self._emit(f"[The log ends early: {error.strerror}.]\n")

    def _emit(self, text: str) -> None:
        if text:
            self._shown.append(text)
            self._show(text)


class LineFilter:
    """Takes a tool's own lines out of a stream, holding back only what might become one."""

    def __init__(self, prefixes: tuple[str, ...], keep: Callable[[bytes], None]) -> None:
        self.hidden = bytearray()
        self._prefixes = tuple(prefix.encode() for prefix in prefixes)
        self._keep = keep
        self._undecided = b""
        self._sink: Callable[[bytes], None] | None = None

    def write(self, data: bytes) -> None:
        if not self._prefixes:
            return self._keep(data)
        for piece in (self._undecided + data).splitlines(keepends=True):
            self._undecided = b""
            if not self._sink and piece.startswith(self._prefixes):
                self._sink = self._hide
            elif not self._sink and any(each.startswith(piece) for each in self._prefixes):
                self._undecided = piece
                continue
            self._sink = self._sink or self._keep
            self._sink(piece)
            if piece.endswith(b"\n"):
                self._sink = None
        return None

    def close(self) -> None:
        self._keep(self._undecided)

    def _hide(self, piece: bytes) -> None:
        if len(self.hidden) < HEAD_BYTES:
            self.hidden += piece
