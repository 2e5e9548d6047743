"""Speeds up nvcc's last step, in which GCC compiles what nvcc's front end left for the host.

That file begins with all the standard and CUDA headers, tens of thousands of lines that seldom
change between edits. Once the same beginning has been seen twice, it is precompiled. Its whole text
is the key, so the program means what it did.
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


def compile_host(compiler: Compiler, step: process.Command) -> process.Completed:
    """Gives what running `step` would. Any message comes from a run without the prefix."""
    quick = None if compiler.host.is_clang else _with_precompiled_prefix(compiler, step)
    if quick and not (done := process.capture(quick)).returncode and not done.output:
        return done
    return process.capture(step)


def _with_precompiled_prefix(compiler: Compiler, step: process.Command) -> process.Command | None:
    *options, source, output_flag, output = map(str, step.arguments)
    describes_headers = (
        word.startswith(("-g", "-Wall", "-Wextra")) for word in options if word != "-g1"
    )
    if output_flag != "-o" or any(describes_headers):
        return None
    text = Path(source).read_bytes().partition(b"\n")[2]  # The first line names the user's file.
    end = _end_of_prefix(text, compiler)
    if not end:
        return None
    key = ["host prefix", compiler.identity, options, digest_of(text[:end])]
    if not cache.find([*key, "seen"]):
        cache.fetch([*key, "seen"], lambda _folder: cache.Made())
        return None

    def precompile(folder: Path) -> cache.Made:
        header, depfile = folder / _HEADER, folder / "prefix.d"
        header.write_bytes(text[:end])
        files = [str(header), "-o", f"{header}.gch", "-MD", "-MF", str(depfile)]
        done = process.capture(step._replace(arguments=[*options, "-x", "c++-header", *files]))
        if done.returncode or done.output:
            return cache.Made(done.output or "failed")
        included = [str((step.folder or Path()) / name) for name in read_depfile(depfile)[1:]]
        return cache.Made(inputs=cache.Inputs(included))

    entry = cache.fetch(key, precompile)
    if entry.log:
        return None
    rest = Path(source).with_suffix(".rest.cpp")
    rest.write_bytes(text[end:])
    return step._replace(
        arguments=[*options, "-include", entry.folder / _HEADER, rest, "-o", output]
    )


def _end_of_prefix(text: bytes, compiler: Compiler) -> int:
    """Where the first line from a file that is not the toolchain's begins, or 0."""
    roots = spellings([compiler.nvcc.bin_dir, str(HEADERS_DIR), *compiler.include_dirs])
    toolchain = tuple(root.encode() for root in roots)
    markers = _LINE_MARKER.finditer(text)
    return next((each.start() + 1 for each in markers if not each[1].startswith(toolchain)), 0)
