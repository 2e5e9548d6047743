"""Whole cells, against nvcc4jupyter."""

import itertools
import time
from collections.abc import Iterator
from functools import partial

from benchmarks import cells
from benchmarks.figure import Figure, alternate
from benchmarks.session import OURS, PEER, TYPING_SECONDS, Session, session

_GPU = "--target gpu"
_THRUST_SECONDS = 8.0
_EDITED_CELLS = {
    "typical": list(cells.EDITS),
    "stencil": list(cells.EDITS)[:2],
    "groups": list(cells.EDITS)[:2],
}

_edits = itertools.count(1)


def measure() -> Iterator[Figure]:
    with session(PEER) as peer, session(OURS) as ours:
        for _ in range(2):  # The guard is built, and the short cuts are tried against nvcc.
            _cell(ours, next(_edits), _GPU, pause=TYPING_SECONDS)
        yield from _unchanged(peer, ours)
        for name, kinds in _EDITED_CELLS.items():
            for kind in kinds:
                bound = 4 if "kernel" in kind else 3
                times = _edited(peer, ours, name, kind, _GPU)
                yield Figure(f"The {name} cell, {kind}", *times, at_least=bound)
        yield from _other_ways(peer, ours)
        yield from _thrust_cell(peer, ours)
        for each in (peer, ours):
            _save_project(each, 6)
        for _ in range(2):
            _edit_project(ours, _GPU)
        times = alternate(lambda: _edit_project(peer), lambda: _edit_project(ours, _GPU), 5)
        yield Figure("One of six files edited", *times, at_least=12)


def scaling() -> Iterator[Figure]:
    small, large = (_build_project(size) for size in (6, 60))
    for index, name in enumerate(("first build", "unchanged run")):
        yield Figure(f"60 files ÷ 6 files, {name}", large[index], small[index], at_most=12)
    yield Figure("60 files ÷ 6 files, kernel's memory", large[2], small[2], at_most=10, unit="MB")


def _cell(tool: Session, edit: int, options: str = "", pause: float = 0) -> float:
    return tool.edit(f"%%cuda {options}\n{cells.typical(edit)}", cells.expected(edit), pause=pause)


def _unchanged(peer: Session, ours: Session) -> Iterator[Figure]:
    def restarted() -> float:
        with session(OURS, ours.folder) as fresh:
            return _cell(fresh, 0, _GPU)

    _cell(ours, 0, _GPU, TYPING_SECONDS)
    unchanged = alternate(lambda: _cell(peer, 0), lambda: _cell(ours, 0, _GPU))
    yield Figure("The typical cell, unchanged", *unchanged, at_least=60)
    after_restart = alternate(lambda: _cell(peer, 0), restarted)
    yield Figure("The same after a restart", *after_restart, at_least=20)


def _edited(
    peer: Session, ours: Session, name: str, kind: str, options: str, pause: float = TYPING_SECONDS
) -> tuple[float, float]:
    def once(tool: Session, options: str = "", pause: float = 0) -> float:
        text, expected = cells.edited(name, kind, next(_edits))
        return tool.edit(f"%%cuda {options}\n{text}", expected, pause=pause)

    def ours_once() -> float:
        if not pause:  # The peer's turn would otherwise be a pause.
            once(ours, options)
        seconds = once(ours, options, pause)
        time.sleep(TYPING_SECONDS - pause)
        return seconds

    for _ in range(2):  # A set of headers is precompiled on its second use.
        once(ours, options, pause)
    return alternate(partial(once, peer), ours_once, 5)


def _other_ways(peer: Session, ours: Session) -> Iterator[Figure]:
    both = partial(_edited, peer, ours, "typical", "both edited")
    yield Figure("The typical cell, both edited with no pause", *both(_GPU, 0), at_least=1.3)
    yield Figure("The same after a pause, `--target auto`", *both("--target auto"))
    yield Figure("The same with `--target cpu`", *both("--target cpu"), at_least=5)


def _thrust_cell(peer: Session, ours: Session) -> Iterator[Figure]:
    def once(tool: Session, options: str = "", edit: int = 0, pause: float = 0) -> float:
        edit = edit or next(_edits)
        return tool.edit(
            f"%%cuda {options}\n{cells.thrust(edit)}", cells.expected(edit), pause=pause
        )

    for options, pause, bound in (("--target cpu", 0.0, 5.0), (_GPU, _THRUST_SECONDS, 2.5)):
        edited = partial(once, ours, options, pause=pause)
        for _ in range(2):
            edited()
        times = alternate(partial(once, peer), edited, 3)
        yield Figure(f"A Thrust cell edited, `{options}`", *times, at_least=bound)
    same = next(_edits)
    once(ours, _GPU, same, _THRUST_SECONDS)
    times = alternate(partial(once, peer, "", same), partial(once, ours, _GPU, same), 3)
    yield Figure("A Thrust cell, unchanged", *times, at_least=60)


def _save_project(tool: Session, size: int) -> None:
    for name, text in cells.project(size).items():
        tool.run(f"%%cuda_group_save -g project -n {name}\n{text}")


def _edit_project(tool: Session, options: str = "") -> float:
    edit = next(_edits)
    saving = tool.run(f"%%cuda_group_save -g project -n part1.cu\n{cells.part('part1', edit)}")
    return saving + tool.edit(f"%cuda_group_run -g project {options}", cells.expected(edit))


def _build_project(size: int) -> tuple[float, float, float]:
    """Seconds for the first build and for a run with nothing changed, and peak megabytes."""
    with session(OURS) as ours:
        _cell(ours, 0, "--target gpu")
        _save_project(ours, size)
        first, *again = (ours.run("%cuda_group_run -g project --target gpu") for _ in range(6))
        # Not `ru_maxrss`, which begins at the peak of the process that started the kernel.
        kilobytes = ours.number("open('/proc/self/status').read().split('VmHWM:')[1].split()[0]")
        return first, min(again), kilobytes / 1024
