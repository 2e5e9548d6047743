"""Writes the stand-ins' scripts, and puts their folder on PATH."""

import os
import shlex
import sys
from pathlib import Path

from nvcc_plugin.cache.location import CACHE_VARIABLE, beside_the_builds, unusable
from nvcc_plugin.errors import CudaError
from nvcc_plugin.files import digest_of, write_atomically
from nvcc_plugin.toolchain.search import STAND_IN_MARK, path_without_stand_ins

TOOLS = ("nvcc", "nvprof", "compute-sanitizer", "cuda-memcheck", "ncu", "nsys")
EXPLAINER = "explain"
"""A built program starts this to explain its failures."""
LINKER = "link"
"""Takes a host compiler's flags, and links as the nvcc stand-in does."""

_PACKAGE_PARENT = str(Path(__file__).parents[3])


def path_with_stand_ins() -> str:
    return f"{_script('bin', *TOOLS)}{os.pathsep}{path_without_stand_ins()}"


def helper_script(name: str) -> Path:
    return _script("libexec", name) / name


def _script(subfolder: str, *tools: str) -> Path:
    """The folder is this Python's own, and is shaped as a toolkit is, for `make CUDA_HOME=…`."""
    identity = digest_of(os.fsencode(f"{sys.executable} {_PACKAGE_PARENT}"))[:12]
    folder = beside_the_builds("stand-ins", for_path=True) / identity / subfolder
    for tool in tools:
        path, text = folder / tool, _text(tool)
        try:
            if not path.is_file() or path.read_bytes() != text:
                write_atomically(path, text, 0o755)
        except OSError as error:
            raise unusable(error) from None
        if not os.access(path, os.X_OK):
            raise CudaError(
                f"{path} may not be run. Set {CACHE_VARIABLE} to a folder that allows it."
            )
    return folder


def _text(tool: str) -> bytes:
    # With -P, a file such as random.py in the user's folder cannot take a module's place.
    code = (
        f"import sys; sys.path.append({_PACKAGE_PARENT!r}); "
        "from nvcc_plugin.cli.stand_ins.dispatch import main; sys.exit(main(*sys.argv[1:]))"
    )
    command = shlex.join([sys.executable, "-P", "-c", code, tool])
    return os.fsencode(f'#!/bin/sh\n# {STAND_IN_MARK}\nexec {command} "$@"\n')
