"""What the CPU target's checks cost with no flag.

The figures are CPU times, which other work on the machine disturbs less than
it does the clock.
"""

import os
import resource
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import nvcc_plugin
from benchmarks.figure import Figure, alternate
from nvcc_plugin.program.events import EVENTS_VARIABLE, NO_CHECKS_VARIABLE

_PROGRAM = Path(__file__).with_name("kernels") / "checked.cu"

# The seconds that the checks may add to a program of 100,000 accesses, and to any.
_SMALL, _ANY = 0.02, 0.5

_PROGRAMS = (
    ("Adding 1,000 floats", ("add", "1000"), _SMALL),
    ("Adding 33,000 floats", ("add", "33000"), _SMALL),
    ("32 x 32 tiled product", ("product", "32"), _SMALL),
    ("100,000 threads that each write once", ("fill", "100000"), _SMALL),
    ("1,000 launches on managed memory", ("launches", "1000"), _SMALL),
    ("Adding 1M floats", ("add", "1048576"), _ANY),
    ("Adding 16M floats", ("add", "16777216"), _ANY),
    ("1024 x 1024 tiled product", ("product", "1024"), _ANY),
    ("4096 x 4096 transpose", ("transpose", "4096"), _ANY),
    ("Histogram of 16M floats, by atomics", ("histogram", "16777216"), _ANY),
    ("1M threads that compute much and write once", ("converge", "1048576"), _ANY),
    ("262,144 threads in a loop of many comparisons", ("escape", "262144"), _ANY),
    ("1M threads that recurse", ("recurse", "1048576"), _ANY),
    ("1M threads that sort a local array", ("sort", "1048576"), _ANY),
    ("1M threads that shuffle", ("shuffle", "1048576"), _ANY),
    ("Random gather of 16M floats", ("gather", "16777216"), _ANY),
    ("Random scatter of 16M floats", ("scatter", "16777216"), _ANY),
    ("16,384 threads that take one spin lock", ("lock", "16384"), _ANY),
)


def measure() -> Iterator[Figure]:
    binary = nvcc_plugin.run(_PROGRAM, target="cpu", args=["add", "1"]).binary
    assert binary

    def both(*arguments: str) -> tuple[float, float]:
        command = [str(binary), *arguments]
        return alternate(
            lambda: _cpu_seconds(command), lambda: _cpu_seconds(command, NO_CHECKS_VARIABLE)
        )

    for name, arguments, allowed in _PROGRAMS:
        checked, unchecked = both(*arguments)
        added = max(checked - unchecked, 0)
        title = f"{name}, time added by checks ÷ {allowed * 1000:g} ms"
        yield Figure(title, added, allowed, at_most=1)


def _cpu_seconds(command: list[str], *variables: str) -> float:
    with tempfile.TemporaryDirectory() as events:
        environment = {**os.environ, EVENTS_VARIABLE: events, **dict.fromkeys(variables, "1")}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, env=environment, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
