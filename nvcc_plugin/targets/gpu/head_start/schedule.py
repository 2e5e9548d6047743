"""Decides which compilers wait, and when: only between a notebook's cells, and for the latest."""

import atexit
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from nvcc_plugin import process
from nvcc_plugin.errors import CudaError
from nvcc_plugin.results.place import is_named_by_content
from nvcc_plugin.targets.gpu.head_start.standby import Standby
from nvcc_plugin.targets.gpu.shell_safety import Scratch
from nvcc_plugin.targets.gpu.unit import Unit

IDLE_SECONDS = 600.0
_PAUSE_SECONDS = 0.15
"""Under Run All the next cell comes sooner than this, and then nothing is started."""

_MOST_STANDBYS = 2
"""A cell with `-t -p` is built twice."""


class _Keeper:
    """One thread that starts the standbys, and ends them when the notebook has gone idle."""

    def __init__(self) -> None:
        self.noted: list[Unit] = []
        self.is_in_a_cell = False
        self._wanted: list[Unit] = []
        self._ready: list[Standby] = []
        self._job = process.Job()
        self._lock = threading.Lock()

    def pause(self) -> None:
        with self._lock:
            self._job.interrupted.set()
            for standby in self._ready:
                standby.send(signal.SIGSTOP)

    def resume(self) -> None:
        with self._lock:
            self._job.interrupted.set()
            self._wanted, self.noted = _being_edited(self.noted) or self._wanted, []
            self._job = process.Job(thread=0)
            if self._wanted:
                threading.Thread(target=self._keep, args=[self._job], daemon=True).start()

    def take(self, unit: Unit) -> Standby | None:
        with self._lock:
            found = next((each for each in self._ready if each.is_for(unit)), None)
            if found:
                self._ready.remove(found)
            return found

    def end(self, job: process.Job | None = None, *, but_for: Sequence[Unit] = ()) -> None:
        """Does nothing if `job` has been superseded."""
        with self._lock:
            if not (job and job.interrupted.is_set()):
                for standby in [s for s in self._ready if not any(map(s.is_for, but_for))]:
                    self._ready.remove(standby)
                    standby.end()

    def _keep(self, job: process.Job) -> None:
        if job.interrupted.wait(_PAUSE_SECONDS):
            return
        wanted = self._wanted
        # Nobody is waiting for this, and the next build finds out by itself what is wrong.
        with job.active(), suppress(KeyboardInterrupt, OSError, CudaError):
            self.end(job, but_for=wanted)
            for unit in wanted:
                self._provide(unit, job)
        if not job.interrupted.wait(IDLE_SECONDS):
            self._wanted = []
            self.end(job)

    def _provide(self, unit: Unit, job: process.Job) -> None:
        with self._lock:
            process.checkpoint()
            if found := next((each for each in self._ready if each.is_for(unit)), None):
                return found.send(signal.SIGCONT)
        standby = Standby(unit)
        try:
            standby.start()
            with self._lock:
                process.checkpoint()
                self._ready.append(standby)
        except BaseException:
            standby.end()
            raise


def _being_edited(units: Sequence[Unit]) -> list[Unit]:
    """The builds of the source that was saved last."""

    def saved_at(unit: Unit) -> int:
        with suppress(OSError):
            return (unit.project.folder / unit.source).stat().st_mtime_ns
        return 0

    latest = max(units, key=saved_at, default=None)
    builds = {str(each.recipe): each for each in units if latest and each.source == latest.source}
    return list(builds.values())[-_MOST_STANDBYS:]


_keeper = _Keeper()


def cell_began() -> None:
    """Nothing runs while a cell does, so no timing is disturbed."""
    _keeper.is_in_a_cell = sys.platform == "linux"
    _keeper.pause()


def cell_ended() -> None:
    _keeper.is_in_a_cell = False
    _keeper.resume()


def note(units: Sequence[Unit]) -> None:
    """Tells what the running cell builds, whether or not the cache has it."""
    if _keeper.is_in_a_cell:
        _keeper.noted += filter(_may_wait, units)


def _may_wait(unit: Unit) -> bool:
    is_ours = not (unit.compiler.is_plain or unit.compiler.host.is_clang)
    return is_ours and unit.source.suffix == ".cu" and not is_named_by_content(unit.source)


@contextmanager
def taken_for(unit: Unit) -> Iterator[tuple[Scratch, process.Completed] | None]:
    """What waiting compilers made of the unit, and where. None if there were none for it."""
    standby = _keeper.take(unit)
    try:
        done = standby.finish(unit) if standby else None
        yield (standby.scratch, done) if standby and done else None
    finally:
        if standby:
            standby.end()


def _forget_the_parents() -> None:
    global _keeper
    _inherited.append(_keeper)
    _keeper = _Keeper()


_inherited: list[_Keeper] = []
"""Collecting one in a fork would end the parent's compilers."""

os.register_at_fork(after_in_child=_forget_the_parents)
atexit.register(lambda: _keeper.end())
