"""Sums the access counts that a program recorded, for each kernel and each source line."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from nvcc_plugin.diagnosis.assessment import assessed
from nvcc_plugin.diagnosis.cost_model import modelled
from nvcc_plugin.diagnosis.kernel_choice import is_chosen
from nvcc_plugin.diagnosis.occupancy import WARP, occupancy
from nvcc_plugin.diagnosis.places import Places
from nvcc_plugin.program.events import KernelEvent, kernel_launches, of_kind, shape_of
from nvcc_plugin.program.runner import Run, Runner
from nvcc_plugin.results.place import Place
from nvcc_plugin.results.profile import KernelProfile, LineProfile, Profile, ratio
from nvcc_plugin.results.run import KernelLaunches
from nvcc_plugin.targets.cpu.reports.arithmetic import MachineCode, read_machine_code
from nvcc_plugin.targets.cpu.reports.timeline import with_timeline


class Accesses(KernelEvent):
    """The requests and branches of one instruction, summed over launches of one shape."""

    code: list[int]
    operation: str
    is_shared: int
    requests: int
    sectors: int
    ideal_sectors: int
    conflicts: int
    collisions: int
    merged: int
    branches: int
    divergences: int
    executions: int
    lanes: int


class Resources(KernelEvent):
    barriers: int
    registers: int
    shared_bytes: int
    capability: int


Counts = defaultdict[str, float]

_TEST_INSTRUCTIONS = 3
"""A comparison, its branch, and the sum that it usually tests."""
_UNROLLED = 16


def read_profile(run: Run, runner: Runner) -> Profile:
    accesses = of_kind(run.events, Accesses)
    steps = {each["code"][0] for each in accesses if each["code"]}
    read = read_machine_code(runner.binary, steps)
    machine = read or MachineCode()
    operations = (each for block in machine.arithmetic.values() for each in block)
    sites = [
        *(each["code"] for each in accesses),
        *([e.address] for e in operations if e.is_double),
    ]
    places = Places(runner.binary, runner.project, sites)
    by_shape = defaultdict(list)
    for each in accesses:
        by_shape[shape_of(each)].append(each)
    resources = {shape_of(each): each for each in of_kind(run.events, Resources)}
    kernels, lines = [], []
    for launches in kernel_launches(run.events):
        shape = launches.name, launches.grid, launches.block
        counts = _counts_by_place(by_shape[shape], machine, places)
        kernels.append(_kernel(launches, counts.values(), resources.get(shape)))
        lines += _lines(launches, counts)
    found = assessed(Profile("cpu", tuple(kernels), tuple(lines)), runner.project.folder)
    notes = []
    if runner.options.profiler_args:
        notes.append("A profiler's own options apply only on a GPU.")
    if read is None:
        notes.append("The model leaves out arithmetic, since objdump is not installed.")
    if any("__restrict" in line for source in found.sources.values() for line in source):
        notes.append(
            "These counts ignore __restrict__. With it nvcc may keep a value in a register for a "
            "whole loop, and so make fewer requests."
        )
    if any(
        each["merged"] and is_chosen(each["kernel"], runner.options.kernels) for each in accesses
    ):
        notes.append(
            "A thread's accesses to neighbouring words of shared memory count as one wide access. "
            "nvcc joins them so where it can unroll the loop and see the alignment; if it cannot, "
            "there are more requests, and there may be more conflicts."
        )
    found = replace(found, notes=tuple(notes))
    return with_timeline(found, run, runner) if runner.options.profiler == "nsys" else found


def _is_the_users(branch: Place) -> bool:
    """A __shared__ declaration hides a branch of ours, which the first thread takes."""
    return "__shared__" not in branch.text


def _counts_by_place(
    accesses: Sequence[Accesses], machine: MachineCode, places: Places
) -> Mapping[Place | None, Counts]:
    """Totals of all launches, under names such as "load sectors"."""
    by_place: dict[Place | None, Counts] = defaultdict(_no_counts)
    for each in accesses:
        counts = by_place[places.of(each["code"])]
        kind = "shared" if each["is_shared"] else each["operation"]
        for figure in ("requests", "sectors", "ideal_sectors", "conflicts"):
            counts[f"{kind} {figure}"] += each[figure]
        if each["operation"] == "atomic":
            counts["atomics"] += each["requests"]
            counts["collisions"] += each["collisions"]
        # Steps of a long computation are counted by the lane alone.
        executions = max(each["executions"], each["lanes"] / WARP)
        counts["instructions"] += each["requests"]
        step = each["code"][0] if each["code"] else 0
        if (place := places.exactly(each["code"])) and _is_the_users(place):
            counts["branches"] += each["branches"]
            counts["divergences"] += each["divergences"]
            counts["steps"] += executions
            counts["lanes"] += each["lanes"]
            counts["instructions"] += executions * _cost_of_test(machine.tests.get(step), place)
        for operation in machine.arithmetic.get(step, ()):
            # Our own headers use double to round as a GPU does.
            if operation.is_double and (place := places.exactly([operation.address])):
                by_place[place]["fp64"] += executions * operation.instructions
            else:
                counts["instructions"] += executions * operation.instructions
    return by_place


def _cost_of_test(test: str | None, place: Place) -> float:
    """nvcc unrolls a loop whose bound is a constant."""
    is_unrolled = test == "constant" and re.search(r"\bfor\b", place.text)
    return _TEST_INSTRUCTIONS / (_UNROLLED if is_unrolled else 1) if test else 0


def _no_counts() -> Counts:
    return defaultdict(float)


def _means(parts: Iterable[Counts], launches: KernelLaunches) -> Counts:
    means = _no_counts()
    for counts in parts:
        for name, total in counts.items():
            means[name] += total / launches.launches
    return means


def _global(means: Counts, figure: str) -> float:
    return sum(means[f"{operation} {figure}"] for operation in ("load", "store", "atomic"))


def _kernel(
    launches: KernelLaunches, counts: Iterable[Counts], resources: Resources | None
) -> KernelProfile:
    means = _means(counts, launches)
    kernel = KernelProfile(
        launches.name,
        launches.launches,
        launches.grid,
        launches.block,
        global_load_requests=means["load requests"],
        global_load_sectors=means["load sectors"],
        global_store_requests=means["store requests"],
        global_store_sectors=means["store sectors"],
        shared_requests=means["shared requests"],
        bank_conflicts=means["shared conflicts"],
        atomic_requests=means["atomics"],
        atomic_collisions=means["collisions"],
        global_atomic_requests=means["atomic requests"],
        global_atomic_sectors=means["atomic sectors"],
        branches=means["branches"],
        divergent_branches=means["divergences"],
        lane_percent=ratio(100 * means["lanes"] / WARP, means["steps"]),
        instructions=means["instructions"],
        fp64_instructions=means["fp64"],
        constant_requests=means["constant requests"],
        constant_conflicts=means["constant conflicts"],
    )
    if not resources:  # It faulted in its first block.
        return kernel
    registers, threads = resources["registers"], math.prod(launches.block)
    room = occupancy(resources["capability"], threads, registers, resources["shared_bytes"])
    barriers = resources["barriers"] / launches.launches
    return modelled(replace(kernel, barriers=barriers, registers=registers or None), room)


def _lines(launches: KernelLaunches, counts: Mapping[Place | None, Counts]) -> list[LineProfile]:
    lines = []
    for place in sorted(filter(None, counts), key=lambda place: (place.file, place.line)):
        means = _means([counts[place]], launches)
        shown = ("shared requests", "branches", "fp64", "constant conflicts")
        if not (_global(means, "requests") or any(means[each] for each in shown)):
            continue
        lines.append(
            LineProfile(
                *(launches.name, launches.grid, launches.block, place.file, place.line, place.text),
                global_requests=_global(means, "requests"),
                global_sectors=_global(means, "sectors"),
                ideal_global_sectors=_global(means, "ideal_sectors"),
                shared_requests=means["shared requests"],
                bank_conflicts=means["shared conflicts"],
                atomic_requests=means["atomics"],
                atomic_collisions=means["collisions"],
                branches=means["branches"],
                divergent_branches=means["divergences"],
                fp64_instructions=means["fp64"],
                constant_conflicts=means["constant conflicts"],
            )
        )
    return lines
