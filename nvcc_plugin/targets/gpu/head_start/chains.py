"""A preprocessor and the front end after it, both stopped where a source's head ends."""

import os
import re
from abc import ABC, abstractmethod
from pathlib import Path

from nvcc_plugin import process
from nvcc_plugin.process.waiting import Waiting
from nvcc_plugin.targets.gpu.split_compile import Plan

_MARKER_FILE = "nvcc-plugin-marker"
_MARKER = f'# 1 "{_MARKER_FILE}"\n#pragma message("{_MARKER_FILE}")\n'.encode()
_MARKER_AS_SAID = re.compile(rf"{_MARKER_FILE}\(1\): remark.*\n.*\n.*\n\n")
_MARKER_AS_WRITTEN = re.compile(rb'# 1 "%s" *\n#pragma message.*\n' % _MARKER_FILE.encode())
_LINE_MARKER = re.compile(rb'^# \d+ ".*"$', re.MULTILINE)
_PAST_ANY_READ_AHEAD = (b" " * 4095 + b"\n") * 20
_FROM_TWO_FILES = 'head=$1 rest=$2 output=$3; shift 3; cat "$head" "$rest" | "$@" - > "$output"'


class UnusableHeadError(Exception):
    """The head does not preprocess in silence."""


class Chain(ABC):
    """Either step falls back on the ordinary command, and gives what that would have given."""

    preprocessing: str
    front_end: str

    def __init__(self, plan: Plan, source: str, head: bytes) -> None:
        self._plan, self._source = plan, source
        self._input = plan.file_after(self.preprocessing, "-o")
        self._folder = self._input.with_suffix(".ahead")
        self._main, self._body = (
            self._folder / "nvcc-plugin-head.cu",
            self._folder / "nvcc-plugin-body",
        )
        self._rest: bytes | None = None
        self.children: list[Waiting] = []
        self.has_misbehaved = False
        self._folder.mkdir()
        self._head = b'#line 1 "%s"\n%s' % (os.fsencode(source), head)
        self._main.write_bytes(self._head)
        done = process.capture(self._preprocessor())
        if done.returncode or done.output:
            raise UnusableHeadError
        self.prefix = self._preprocessed()

    def start(self) -> None:
        os.mkfifo(self._body)
        self._main.write_bytes(self._head + b'#include "%s"\n' % self._body.name.encode())
        self.children.append(Waiting(self._preprocessor()))
        self.children.append(Waiting(self._front_end_ahead()))

    def preprocess(self, body: bytes, ordinary: process.Command) -> process.Completed:
        self.children[0].feed(self._body, body)
        done = self.children[0].finish()
        self._rest = None if done.returncode or done.output else self._after_prefix()
        if self._rest is not None:
            return done
        self.children[1].end()
        return process.capture(ordinary)

    def compile(self, ordinary: process.Command) -> process.Completed:
        if self._rest is not None:
            if self.children[1:] and (done := self._finish(self.children[1], self._rest + _MARKER)):
                self.children.pop().end()
                return done
            self._input.write_bytes(self.prefix + self._rest)
        return process.capture(ordinary)

    @abstractmethod
    def _front_end_ahead(self) -> process.Command:
        """Reads the prefix, and then waits."""

    @abstractmethod
    def _finish(self, child: Waiting, rest: bytes) -> process.Completed | None:
        """None on any doubt."""

    def _preprocessor(self) -> process.Command:
        command = self._plan.command(self.preprocessing)
        ours = {self._source: str(self._main), str(self._input): str(self._folder / "output")}
        return command._replace(arguments=[ours.get(str(word), word) for word in command.arguments])

    def _preprocessed(self) -> bytes:
        text = (self._folder / "output").read_bytes()
        return text.replace(b'"%s"' % bytes(self._main), b'"%s"' % os.fsencode(self._source))

    def _after_prefix(self) -> bytes | None:
        """The body's lines, without the markers that enter and leave its pipe."""
        text = self._preprocessed()
        between, entering, rest = text[len(self.prefix) :].partition(
            b'# 1 "%s" 1\n' % bytes(self._body)
        )
        rest, _, leaving = rest.rstrip(b"\n").rpartition(b"\n")
        is_as_expected = (
            entering and not _LINE_MARKER.sub(b"", between).strip() and leaving.endswith(b'" 2')
        )
        return rest + b"\n" if is_as_expected and text.startswith(self.prefix) else None


class HostChain(Chain):
    """cudafe++ reads from a pipe. Its messages then lack their excerpts, so they are not used."""

    preprocessing, front_end = "preprocess host", "cudafe++"

    @property
    def _output(self) -> Path:
        return self._plan.file_after(self.front_end, "--gen_c_file_name")

    def _front_end_ahead(self) -> process.Command:
        command = self._plan.command(self.front_end)
        (self._folder / "prefix").write_bytes(self.prefix)
        os.mkfifo(self._folder / "rest")
        files = [self._folder / "prefix", self._folder / "rest", self._output]
        words = [word for word in command.arguments if word != str(self._input)]
        return command._replace(arguments=["/bin/sh", "-c", _FROM_TWO_FILES, "sh", *files, *words])

    def _finish(self, child: Waiting, rest: bytes) -> process.Completed | None:
        child.feed(self._folder / "rest", rest)
        done = child.finish()
        if done.returncode or done.output:
            return None
        text, markers = _MARKER_AS_WRITTEN.subn(b"", self._output.read_bytes())
        self._output.write_bytes(text)
        self.has_misbehaved = markers != 1
        return None if self.has_misbehaved else done


class DeviceChain(Chain):
    """cicc reads only a regular file. It stops at a remark that it cannot print, while that grows.

    No manual promises that it reads as it goes, so a second remark must show that it saw the end.
    """

    preprocessing, front_end = "preprocess device", "cicc"

    def _front_end_ahead(self) -> process.Command:
        self._input.write_bytes(self.prefix + _MARKER + _PAST_ANY_READ_AHEAD)
        return self._plan.command(self.front_end)

    def _finish(self, child: Waiting, rest: bytes) -> process.Completed | None:
        with self._input.open("ab") as file:
            file.write(rest)
        done = child.finish()
        said, markers = _MARKER_AS_SAID.subn("", done.output)
        self.has_misbehaved = markers != 2 and not done.returncode
        is_whole = markers == 2 and _MARKER_FILE not in said and done.returncode >= 0
        return process.Completed(done.returncode, "", said) if is_whole else None
