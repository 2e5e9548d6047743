"""What is paid once, and what arrays cost."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks import cells
from benchmarks.figure import Figure, alternate
from benchmarks.session import OURS, session
from nvcc_plugin.toolchain.gpus import Machine
from nvcc_plugin.toolchain.nvcc import require_nvcc

_TIME_LOADING = """
import time
started = time.perf_counter()
import IPython
imported = time.perf_counter()
shell = IPython.InteractiveShell.instance()
loading = time.perf_counter()
shell.run_line_magic("load_ext", "nvcc_plugin")
print(time.perf_counter() - loading, imported - started)
"""

_ROUND_TRIP = cells.TYPICAL.with_name("round_trip.cu")


def measure() -> Iterator[Figure]:
    yield _loading()
    yield _runtime_build()
    yield _round_trip()


def _loading() -> Figure:
    runs = [subprocess.check_output([sys.executable, "-c", _TIME_LOADING]) for _ in range(7)]
    loading, importing = (min(float(run.split()[index]) for run in runs) for index in (0, 1))
    return Figure("`%load_ext` ÷ `import IPython`", loading, importing, at_most=0.5)


def _runtime_build() -> Figure:
    nvcc = require_nvcc(Machine(), "run the benchmarks").path
    with session(OURS) as ours, tempfile.TemporaryDirectory() as folder:

        def first_cell() -> float:
            ours.run("%cuda_cache --clear")
            return ours.run(f"%%cuda --target cpu\n{cells.typical(0)}", cells.expected(0))

        def plain_nvcc() -> float:
            started = time.perf_counter()
            subprocess.run([nvcc, cells.TYPICAL], cwd=folder, check=True)
            return time.perf_counter() - started

        times = alternate(first_cell, plain_nvcc, 3)
    return Figure("First CPU cell, empty cache ÷ one nvcc build", *times, at_most=1.55)


def _round_trip() -> Figure:
    with session(OURS) as ours:
        ours.run("import numpy; x = numpy.arange(1 << 28, dtype='int32')")

        def through_a_cell() -> float:
            ours.run("y = None")
            seconds = ours.run(f"%cuda_run {_ROUND_TRIP} --target cpu --in x --out y")
            ours.run("assert numpy.array_equal(x, y)")
            return seconds

        def copy() -> float:
            ours.run("y = None")
            return ours.run("y = x.copy()")

        through_a_cell()
        return Figure("1 GB in and out ÷ `x.copy()`", *alternate(through_a_cell, copy), at_most=5)
