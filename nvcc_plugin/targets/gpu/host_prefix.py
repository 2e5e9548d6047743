"""Precompiles the headers with which nvcc's file for the host compiler begins.

They are tens of thousands of lines that seldom change between edits. Once the same beginning has
been seen twice, it is precompiled. Its whole text is the key, so nothing changes meaning.
"""

import re
from pathlib import Path

from nvcc_plugin import cache, process
from nvcc_plugin.build.dependencies import read_depfile, spellings
from nvcc_plugin.files import digest_of
from nvcc_plugin.targets.gpu.compatibility import HEADERS_DIR
from nvcc_plugin.targets.gpu.compiler import Compiler

_HEADER = "prefix.h"
_LINE_MARKER = re.compile(rb'\n# \d+ "([^"\n]*)"')


def without_prefix(
    compiler: Compiler, options: process.Command, text: bytes
) -> tuple[Path, bytes] | None:
    """A precompiled header to include first, and the rest of the text."""
    end = _end_of_prefix(text, compiler)
    if not end:
        return None
    key = ["host prefix", compiler.identity, options.arguments, digest_of(text[:end])]
    if not cache.find([*key, "seen"]):
        cache.fetch([*key, "seen"], lambda _folder: cache.Made())
        return None

    def precompile(folder: Path) -> cache.Made:
        header, depfile = folder / _HEADER, folder / "prefix.d"
        header.write_bytes(text[:end])
        files = [str(header), "-o", f"{header}.gch", "-MD", "-MF", str(depfile)]
        arguments = [*options.arguments, "-x", "c++-header", *files]
        done = process.capture(options._replace(arguments=arguments))
        if done.returncode or done.output or not depfile.exists():
            return cache.Made(done.output or "failed")
        included = [str((options.folder or Path()) / name) for name in read_depfile(depfile)[1:]]
        return cache.Made(inputs=cache.Inputs(included))

    entry = cache.fetch(key, precompile)
    return None if entry.log else (entry.folder / _HEADER, text[end:])


def _end_of_prefix(text: bytes, compiler: Compiler) -> int:
    """Where the first line from a file that is not the toolchain's begins, or 0."""
    roots = spellings([compiler.nvcc.bin_dir, str(HEADERS_DIR), *compiler.include_dirs])
    toolchain = tuple(root.encode() for root in roots)
    markers = _LINE_MARKER.finditer(text)
    return next((each.start() + 1 for each in markers if not each[1].startswith(toolchain)), 0)
