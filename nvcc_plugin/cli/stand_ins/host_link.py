"""Takes over a link that g++ began, and that failed for want of the CPU target's runtime.

The `ld` stand-in calls this with the linker's arguments, and its errors as the input.
"""

import os
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from nvcc_plugin.build.dependencies import link_inputs
from nvcc_plugin.build.flags import Flags, flag_for_each
from nvcc_plugin.cache import eviction
from nvcc_plugin.cli.defaults import default_options
from nvcc_plugin.cli.stand_ins.build_info import read_build_info
from nvcc_plugin.cli.stand_ins.nvcc_for_cpu import build
from nvcc_plugin.cli.stand_ins.nvcc_line import NvccLine
from nvcc_plugin.cli.stand_ins.real_tools import wants_a_gpu
from nvcc_plugin.cli.terminal import FAILED, Terminal
from nvcc_plugin.errors import NeedsGpuError
from nvcc_plugin.source.selection import Sources
from nvcc_plugin.targets.placement import cpu_target

_TAKES_A_VALUE = re.compile(
    r"-[olLmzTeuh]|--?(plugin|dynamic-linker|rpath|rpath-link|soname|Map|wrap|defsym|sysroot)"
)
_THE_DRIVERS_OWN = re.compile(
    r"-plugin|-m|-dynamic-linker|-pie$|--(sysroot|build-id|eh-frame-hdr|hash-style|fix-cortex)"
    r"|--(no-)?as-needed|--(push|pop)-state|--(start|end)-group|-[()X]$|-E[BL]$|-B(static|dynamic)"
    r"|-l(stdc\+\+|gcc|gcc_s|gcc_eh|c)$|(.*/)?[Sgr]?crt(1|i|n|begin[ST]?|endS?)\.o$"
    r"|(.*/)?libcu(dart|devrt|dadevrt|blas|rand|fft)\w*\.(a|so[.\d]*)$"
)
"""The link that follows adds these again, or has no use for them."""


def main(_tool: str, words: Sequence[str], terminal: Terminal) -> int:
    errors = sys.stdin.buffer.read()
    flags = Flags.parse(_as_nvcc_words(words))
    inputs = link_inputs(Path.cwd(), flags, ()).files
    if not any(step.target == "cpu" for name in inputs for step in read_build_info(Path(name))):
        terminal.pass_on(errors, is_stderr=True)
        return FAILED
    if "-shared" in words:
        raise NeedsGpuError("a shared library of CUDA code needs a GPU. Link it into a program.")
    target = cpu_target(is_fallback=default_options().target == "auto" and not wants_a_gpu())
    with eviction.in_use():
        return build(NvccLine(Sources(Path.cwd(), ()), flags), target, terminal)


def _as_nvcc_words(words: Sequence[str]) -> Iterator[str]:
    rest = _with_files_read(words)
    for word in rest:
        group = [word, next(rest, "")] if _TAKES_A_VALUE.fullmatch(word) else [word]
        if _THE_DRIVERS_OWN.match(word):
            continue
        if word == "-o" or not word.startswith("-"):
            yield from group
        elif word.startswith(("-l", "-L")):
            yield "".join(group).replace(",", "\\,")
        elif word in ("-static", "-static-libstdc++"):
            yield from ("-Xcompiler", word)
        else:
            yield from flag_for_each("-Xlinker", group)
    if "-pie" not in words and "-static" not in words:
        yield from ("-Xcompiler", "-no-pie")


def _with_files_read(words: Sequence[str]) -> Iterator[str]:
    for word in words:
        is_list = word.startswith("@") and Path(word[1:]).is_file()
        yield from shlex.split(os.fsdecode(Path(word[1:]).read_bytes())) if is_list else [word]
