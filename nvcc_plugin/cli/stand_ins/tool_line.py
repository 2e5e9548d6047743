"""Reads the command line of a tool that runs a program: its own options, then the program's."""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.cli.stand_ins.build_info import BuildStep, read_build_info
from nvcc_plugin.cli.stand_ins.outputs import write_output
from nvcc_plugin.cli.stand_ins.real_tools import wants_a_gpu
from nvcc_plugin.cli.terminal import Terminal
from nvcc_plugin.errors import UsageError

_TAKE_A_NAME = (
    *("-o", "--output", "--export", "--export-profile", "--log-file", "--save", "-i", "--import"),
    *("-k", "--kernel-name", "--kernels", "--kernel-id", "--nvtx-include", "--nvtx-exclude"),
    *("--set", "--section", "--page", "--metrics", "--events", "--trace", "-t", "--tool"),
    "--leak-check",
)
"""Their value may well be a program's name too."""
_QUESTIONS = ("-h", "--help", "-V", "--version", "--list-", "--query-", "--import", "-i")


class ToolOption(NamedTuple):
    name: str
    value: str | None
    typed: str


@dataclass(frozen=True)
class ToolLine:
    tool: str
    options: list[ToolOption]
    command: list[str]

    @classmethod
    def read(cls, tool: str, words: Sequence[str]) -> "ToolLine":
        """The tools have hundreds of options. One takes the next word unless that is a program."""
        rest, options = list(words), []
        while rest and rest[0].startswith("-"):
            if (word := rest.pop(0)) == "--":
                break
            name, equals, value = word.partition("=")
            if not equals and rest and _is_a_value(name, rest):
                options.append(ToolOption(name, rest[0], f"{word} {rest.pop(0)}"))
            else:
                options.append(ToolOption(name, value if equals else None, word))
        return cls(tool, options, rest)

    @property
    def is_a_question(self) -> bool:
        names = (option.name for option in self.options)
        return not self.command and any(name.startswith(_QUESTIONS) for name in names)

    @property
    def program(self) -> Path:
        if not self.command:
            raise UsageError(f"name a program to run, as in: {self.tool} ./program")
        if not (path := _find(self.command[0])):
            raise UsageError(f"there is no program {self.command[0]}. Did its build succeed?")
        return path

    @cached_property
    def build_steps(self) -> list[BuildStep]:
        path = _find(self.command[0]) if self.command else None
        return read_build_info(path) if path else []

    @property
    def is_for_a_gpu(self) -> bool:
        """A program that the nvcc stand-in built says so itself."""
        targets = {step.target for step in self.build_steps}
        return "gpu" in targets if targets else wants_a_gpu()

    def value(self, *names: str) -> str | None:
        return next((each.value for each in reversed(self.options) if each.name in names), None)

    def has(self, *names: str) -> bool:
        return any(option.name in names for option in self.options)

    def note_ignored(self, honoured: Sequence[str], where: str, terminal: Terminal) -> None:
        ignored = [
            each.typed for each in self.options if each.name not in (*honoured, "--log-file")
        ]
        note_no_effect(self.tool, ignored, where, terminal)

    def report(self, text: str, terminal: Terminal, *, on_stderr: bool = False) -> None:
        if log := self.value("--log-file"):
            data = f"{text}\n".encode(errors="replace")
            write_output(Path(log.replace("%p", str(os.getpid()))), data)
        elif on_stderr and not os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno()):
            terminal.warn(text)
        else:  # The program may not have ended its last line.
            (terminal.warn if on_stderr else terminal.say)(f"\n{text}")


def note_no_effect(tool: str, options: Sequence[str], where: str, terminal: Terminal) -> None:
    if options:
        verb = "has" if len(options) == 1 else "have"
        terminal.say(f"{tool}: {', '.join(options)} {verb} no effect {where}.")


def _is_a_value(name: str, following: Sequence[str]) -> bool:
    word = following[0]
    if word.startswith("-"):
        return False
    if name in _TAKE_A_NAME:
        return True
    # `true` and `yes` are programs too, but a value is never the last word.
    is_program = _find(word) and word not in ("true", "false", "yes")
    is_program = is_program or (word.startswith("./") and not Path(word).exists())
    return len(following) > 1 and not is_program


def _find(name: str) -> Path | None:
    """NVIDIA's tools also look in the working folder."""
    path = shutil.which(name) or shutil.which(f"./{name}")
    return Path(path).absolute() if path else None
