"""The compilers that wait for the next version of one source."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from nvcc_plugin import process
from nvcc_plugin.build.dependencies import compiled
from nvcc_plugin.cache.clocks import Clocks
from nvcc_plugin.cache.inputs import Snapshot, is_current, take_snapshot
from nvcc_plugin.cache.location import beside_the_builds
from nvcc_plugin.files import read_text
from nvcc_plugin.process.resources import free_memory_bytes, has_idle_core
from nvcc_plugin.targets.gpu import split_compile, trust
from nvcc_plugin.targets.gpu.head_start.chains import (
    Chain,
    DeviceChain,
    HostChain,
    UnusableHeadError,
)
from nvcc_plugin.targets.gpu.head_start.head import (
    asks_for_the_main_file,
    body_of,
    can_be_split,
    head_of,
)
from nvcc_plugin.targets.gpu.shell_safety import Scratch, scratch_in
from nvcc_plugin.targets.gpu.unit import OUTPUT, Unit

_MEMORY_PER_PREFIX_BYTE = 150
_MEMORY_LEFT_TO_THE_USER = 2 << 30
_ABANDONED_SECONDS = 60
_COMPARED = ("*.ptx", "*.cubin", "*.cudafe1.stub.c", "*.cudafe1.cpp")
_VARYING = re.compile(r"Compile time = .*")

_misbehaving: set[str] = set()
"""Recipes with which a front end did not behave as expected, as when remarks are suppressed."""


class Standby:
    """It serves one build. `start` may leave it unready, and `end` must follow either way."""

    def __init__(self, unit: Unit) -> None:
        self._unit, self._environment = unit, dict(os.environ)
        self._head = ""
        self._chains: list[Chain] = []
        self._headers: Snapshot | None = None
        self._lifetime = ExitStack()

    @property
    def _short_cut(self) -> str:
        return f"the head start for {'a cubin' if self._unit.flags.has('-cubin') else 'an object'}"

    def start(self) -> None:
        unit, began = self._unit, time.time_ns()
        is_distrusted = trust.is_sound(self._short_cut, unit.compiler) is False
        if is_distrusted or str(unit.recipe) in _misbehaving or not can_be_split(unit):
            return
        self.scratch = self._lifetime.enter_context(_lasting_scratch(unit.project.folder))
        plan = split_compile.plan_for(unit, self.scratch)
        if not plan or str(unit.source) not in plan.steps[DeviceChain.preprocessing]:
            return
        self._plan, self._head = plan, head_of(unit)
        head = self._head.encode(errors="surrogateescape")
        kinds = [each for each in (DeviceChain, HostChain) if each.front_end in plan.steps]
        try:
            self._chains = [kind(plan, str(unit.source), head) for kind in kinds]
        except UnusableHeadError:
            return
        headers = self._snapshot(began)
        needed = _MEMORY_PER_PREFIX_BYTE * sum(len(each.prefix) for each in self._chains)
        if headers and free_memory_bytes() > needed + _MEMORY_LEFT_TO_THE_USER:
            for chain in self._chains:
                process.checkpoint()
                chain.start()
            self._headers = headers

    def is_for(self, unit: Unit) -> bool:
        """Whether that is another version of the same source, with the same head."""
        is_same = unit.recipe == self._unit.recipe and self._environment == os.environ
        if not (is_same and self._headers and unit.text.startswith(self._head)):
            return False
        return can_be_split(unit) and is_current(self._headers)

    def send(self, number: int) -> None:
        for chain in self._chains:
            for child in chain.children:
                child.send(number)

    def finish(self, unit: Unit) -> process.Completed | None:
        """None if it would be no quicker: at a low priority, a busy machine would starve it."""
        woken = [child.wake() for chain in self._chains for child in chain.children]
        if not (all(woken) or has_idle_core(but_for=len(woken))):
            return None
        body = body_of(unit, self._head).encode(errors="surrogateescape")
        runners: dict[str, split_compile.StepRunner] = {}
        for chain in self._chains:
            runners[chain.preprocessing] = partial(chain.preprocess, body)
            runners[chain.front_end] = chain.compile
        process.announce(f"{unit.command(self.scratch)}  # as these steps:")
        done = split_compile.run_plan(self._plan, unit.compiler, runners)
        if any(chain.has_misbehaved for chain in self._chains):
            _misbehaving.add(str(unit.recipe))
        elif not done.returncode and trust.is_sound(self._short_cut, unit.compiler) is None:
            return self._compared(unit, done)
        return done

    def end(self) -> None:
        for chain in self._chains:
            while chain.children:
                chain.children.pop().end()
        self._lifetime.close()

    def _snapshot(self, began_ns: int) -> Snapshot | None:
        """Of what the head read, which is no part of the body's."""
        unit, read = self._unit, self.scratch.files_read()
        if asks_for_the_main_file(read_text(unit.project.folder / name) for name in read):
            return None
        made = compiled("", unit.project, unit.source, unit.flags, read, unit.compiler.include_dirs)
        inputs = made.inputs._replace(files=[str(unit.project.folder / name) for name in read])
        return take_snapshot(inputs, began_ns, Clocks(self.scratch.path)) if made.reusable else None

    def _compared(self, unit: Unit, ours: process.Completed) -> process.Completed:
        """Builds it again with nvcc alone, and gives that build's result."""

        def products(done: process.Completed) -> list[object]:
            patterns = (*_COMPARED, *([OUTPUT] if unit.flags.has("-cubin") else []))
            files = [file for each in patterns for file in sorted(self.scratch.path.glob(each))]
            return [done.returncode, _VARYING.sub("", done.output), *map(Path.read_bytes, files)]

        before, has_random_names = products(ours), split_compile.module_ids_differ(self._plan)
        done = process.capture(
            unit.command(self.scratch, "--keep", "--keep-dir", str(self.scratch.path))
        )
        if not has_random_names:
            trust.record(self._short_cut, unit.compiler, is_sound=products(done) == before)
        return done


@contextmanager
def _lasting_scratch(project_folder: Path) -> Iterator[Scratch]:
    """It is locked while in use, so one that a killed kernel left can be told, and removed."""
    parent = beside_the_builds("head-starts")
    for old in parent.iterdir():
        with suppress(OSError), process.locked(old, wait=False):
            if time.time() - old.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(old)
    with scratch_in(parent, project_folder) as scratch, process.locked(scratch.path):
        yield scratch
