"""Kernels on the CPU target against the same kernels under PoCL, each on one core.

$POCL_PREFIX names an environment with PoCL, an OpenCL loader and the OpenCL headers.
"""

import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import nvcc_plugin
from benchmarks.figure import Figure

_FOLDER = Path(__file__).parent
_FIRST_FIVE = ("axpy", "naive product", "tiled product", "shuffle sum", "Mandelbrot")
_METHODS = ("loopvec", "cbs")
_SHRINKS = {"large": 1, "small": 8}
_ROUNDS = 3


class _Outcome(NamedTuple):
    seconds: float
    sum: float


def measure() -> Iterator[Figure]:
    if not (prefix := os.environ.get("POCL_PREFIX")):
        print("PoCL is left out, since POCL_PREFIX is not set.", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as folder:
        peer = Path(folder, "peer")
        library = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lOpenCL"]
        subprocess.run(["g++", "-O2", _FOLDER / "opencl.cpp", *library, "-o", peer], check=True)
        settings = {"OCL_ICD_VENDORS": f"{prefix}/etc/OpenCL/vendors", "POCL_CACHE_DIR": folder}
        for size, shrink in _SHRINKS.items():
            yield from _compare(peer, settings, size, shrink)


def _compare(peer: Path, settings: Mapping[str, str], size: str, shrink: int) -> Iterator[Figure]:
    built = nvcc_plugin.run(_FOLDER / "cuda.cu", target="cpu", no_checks=True, args=[shrink])
    assert built.binary
    ours, theirs = [], []
    for _ in range(_ROUNDS):
        ours.append(_run(built.binary, shrink, {"NVCC_PLUGIN_NO_CHECKS": "1"}))
        for method in _METHODS:
            chosen = {"POCL_WORK_GROUP_METHOD": method, "POCL_CPU_MAX_CU_COUNT": "1"}
            theirs.append(_run(peer, shrink, {**settings, **chosen}))
    is_bounded = shrink == 1  # The small sizes mostly time a launch.
    figures = {}
    for name in ours[0]:
        own, other = (min(run[name] for run in runs) for runs in (ours, theirs))
        if not math.isclose(own.sum, other.sum, rel_tol=1e-3):
            raise ValueError(f"{name} gives {own.sum} here, and {other.sum} under PoCL.")
        bound = 1.1 if is_bounded and name in _FIRST_FIVE else None
        label = f"{name}, {size} ÷ PoCL"
        figures[name] = Figure(label, own.seconds, other.seconds, at_most=bound)
    yield from figures.values()
    five = [figures[name] for name in _FIRST_FIVE]
    own_mean = math.prod(each.numerator for each in five) ** (1 / len(five))
    other_mean = math.prod(each.denominator for each in five) ** (1 / len(five))
    label = f"The first five, {size}, geometric mean"
    yield Figure(label, own_mean, other_mean, at_most=0.5 if is_bounded else None)


def _run(program: Path, shrink: int, settings: Mapping[str, str]) -> dict[str, _Outcome]:
    core = str(min(os.sched_getaffinity(0)))
    command = ["taskset", "--cpu-list", core, str(program), str(shrink)]
    environment = {**os.environ, **settings}
    output = subprocess.check_output(command, cwd=_FOLDER, env=environment, text=True)
    rows = (line.split(maxsplit=2) for line in output.splitlines())
    return {name: _Outcome(float(seconds), float(total)) for seconds, total, name in rows}
