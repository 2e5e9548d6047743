"""What many edits leave behind."""

from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks import cells
from benchmarks.figure import Figure
from benchmarks.session import OURS, Session, session
from nvcc_plugin.cache.location import beside_the_builds, cache_root

_EARLY, _LATE = 60, 300
_PAUSES = (0.0, 0.2, 1.0)
"""An edit may come at once, cut a head start short, or find it ready."""


def measure() -> Iterator[Figure]:
    with session(OURS) as ours:
        early, late = _after(ours, range(_EARLY)), _after(ours, range(_EARLY, _LATE))
    for (name, unit), value in late.items():
        title = f"After {_LATE} edits ÷ after {_EARLY}: {name}"
        yield Figure(title, value, early[name, unit], at_most=1.1, unit=unit)


def _after(ours: Session, edits: range) -> dict[tuple[str, str], float]:
    for edit in edits:
        pause = 3.0 if edit == edits[-1] else _PAUSES[edit % len(_PAUSES)]
        ours.edit(f"%%cuda --target gpu\n{cells.typical(edit)}", cells.expected(edit), pause=pause)
    ours.run("import os; print(os.getpid())")
    kernel = psutil.Process(int(ours.stdout))
    processes = [kernel, *kernel.children(recursive=True)]
    return {
        ("processes", ""): len(processes),
        ("their memory", "MB"): sum(each.memory_info().rss for each in processes) / 1e6,
        ("other files", "MB"): _megabytes(ours.folder)
        + _megabytes(beside_the_builds("head-starts")),
        ("the build cache", "MB"): _megabytes(cache_root()),
    }


def _megabytes(folder: Path) -> float:
    return sum(each.lstat().st_size for each in folder.rglob("*")) / 1e6
