"""Sums the access counts that a program recorded, for each kernel and each source line."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nvcc_plugin.diagnosis.assessment import assessed
from nvcc_plugin.diagnosis.kernel_choice import is_chosen
from nvcc_plugin.diagnosis.places import Places
from nvcc_plugin.program.events import Launch, kernel_launches, of_kind, shape_of
from nvcc_plugin.program.runner import Run, Runner
from nvcc_plugin.results.place import Place
from nvcc_plugin.results.profile import KernelProfile, LineProfile, Profile
from nvcc_plugin.results.run import KernelLaunches


class Accesses(Launch):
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


def read_profile(run: Run, runner: Runner) -> Profile:
    accesses = of_kind(run.events, Accesses)
    places = Places(runner.binary, runner.project, (each["code"] for each in accesses))
    by_shape = defaultdict(list)
    for each in accesses:
        if not _is_the_users(places.exactly(each["code"])):
            each["branches"] = each["divergences"] = 0
        if each["requests"] or each["branches"]:
            by_shape[shape_of(each)].append(each)
    kernels, lines = [], []
    for launches in kernel_launches(run.events):
        own = by_shape[launches.name, launches.grid, launches.block]
        kernels.append(_kernel(launches, own))
        lines += _lines(launches, own, places)
    found = assessed(Profile("cpu", tuple(kernels), tuple(lines)), runner.project.folder)
    notes = []
    if runner.options.profiler_args or runner.options.profiler == "nsys":
        notes.append("The choice of profiler and its options apply only on a GPU.")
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
    return replace(found, notes=tuple(notes))


def _is_the_users(branch: Place | None) -> bool:
    """A __shared__ declaration hides a branch of ours, which the first thread takes."""
    return branch is not None and "__shared__" not in branch.text


def _means(accesses: Sequence[Accesses], launches: KernelLaunches) -> defaultdict[str, float]:
    """Figures for one launch, under names such as "load sectors"."""
    totals: Counter[str] = Counter()
    for each in accesses:
        kind = "shared" if each["is_shared"] else each["operation"]
        if each["operation"] == "atomic":
            totals["atomics"] += each["requests"]
            totals["collisions"] += each["collisions"]
        totals["branches"] += each["branches"]
        totals["divergences"] += each["divergences"]
        for figure in ("requests", "sectors", "ideal_sectors", "conflicts"):
            totals[f"{kind} {figure}"] += each[figure]
    return defaultdict(float, {name: total / launches.launches for name, total in totals.items()})


def _global(means: defaultdict[str, float], figure: str) -> float:
    return sum(means[f"{operation} {figure}"] for operation in ("load", "store", "atomic"))


def _kernel(launches: KernelLaunches, accesses: Sequence[Accesses]) -> KernelProfile:
    means = _means(accesses, launches)
    return KernelProfile(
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
    )


def _lines(
    launches: KernelLaunches, accesses: Sequence[Accesses], places: Places
) -> list[LineProfile]:
    by_place: dict[Place, list[Accesses]] = defaultdict(list)
    for each in accesses:
        if place := places.of(each["code"]):
            by_place[place].append(each)
    lines = []
    for place in sorted(by_place, key=lambda place: (place.file, place.line)):
        means = _means(by_place[place], launches)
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
            )
        )
    return lines
