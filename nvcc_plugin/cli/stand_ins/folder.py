"""Writes the stand-ins' scripts, and puts their folder on PATH."""

import os
import shlex
import sys
from pathlib import Path

from nvcc_plugin.cache.location import CACHE_VARIABLE, beside_the_builds, unusable
from nvcc_plugin.errors import CudaError
from nvcc_plugin.files import digest_of, write_atomically
from nvcc_plugin.toolchain.search import STAND_IN_SIGNATURE, path_without_stand_ins

TOOLS = (
    "nvcc",
    "nvprof",
    "compute-sanitizer",
    "cuda-memcheck",
    "ncu",
    "nsys",
    "nvidia-smi",
    "cuda-gdb",
)
EXPLAINER = "explain"
"""A built program starts this to explain its failures."""
LINKER = "link"
"""Takes a host compiler's flags, and links as the nvcc stand-in does."""
HOST_LINKER = "ld"
"""g++ finds this on PATH. It is the real linker, unless that fails for want of CUDA's runtime."""

CPU_SYMBOL = "nvcc_plugin_cpu_runtime"
"""A symbol that the CPU target's objects need, and that only our own link defines."""

_AFTER_THE_REAL_LINKER = f"""\
real=$(set -f; IFS=:; for folder in $PATH; do
  [ -x "$folder/ld" ] || continue
  {{ read -r _; read -r second; }} 2>/dev/null < "$folder/ld"
  [ "$second" = "# {STAND_IN_SIGNATURE}" ] || {{ printf %s "$folder/ld"; break; }}
done)
[ -n "$real" ] || {{ echo "ld: the system's linker was not found on PATH" >&2; exit 127; }}
{{ errors=$("$real" "$@" 2>&1 >&3 3>&-); status=$?; }} 3>&1
case $status:$errors in
  [1-9]*:*{CPU_SYMBOL}* | [1-9]*:*" -lcu"*) ;;
  *) [ -z "$errors" ] || printf '%s\\n' "$errors" >&2; exit $status ;;
esac
printf '%s\\n' "$errors" | """

_PACKAGE_PARENT = str(Path(__file__).parents[3])


def path_with_stand_ins() -> str:
    return f"{_script('bin', *TOOLS, HOST_LINKER)}{os.pathsep}{path_without_stand_ins()}"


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
    lead = _AFTER_THE_REAL_LINKER if tool == HOST_LINKER else "exec "
    return os.fsencode(f'#!/bin/sh\n# {STAND_IN_SIGNATURE}\n{lead}{command} "$@"\n')
