"""Builds what a run needs."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.cache import eviction
from nvcc_plugin.console import Console
from nvcc_plugin.errors import UsageError
from nvcc_plugin.options import BuildOptions, Purpose, RunOptions
from nvcc_plugin.results.run import RunResult
from nvcc_plugin.source.project import Project
from nvcc_plugin.source.selection import Sources
from nvcc_plugin.targets import building
from nvcc_plugin.targets.placement import gpu_target, place, place_for_trace
from nvcc_plugin.targets.protocol import Target
from nvcc_plugin.toolchain.gpus import probe_machine
from nvcc_plugin.toolchain.nvcc import require_nvcc


class Programs(NamedTuple):
    project: Project
    target: Target
    binaries: Mapping[Purpose, Path]


@contextmanager
def built(
    sources: Sources,
    options: BuildOptions,
    run_options: RunOptions,
    console: Console,
    keep: Callable[[Path], None] | None = None,
) -> Iterator[Programs]:
    """A program for each purpose of the run. They stay in the cache until the block ends."""
    with eviction.in_use():
        request = building.prepare(sources, options, console)
        console.working_on("Waiting for the launcher" if options.launcher else "Looking for a GPU")
        target = place_for_trace(options, console) if run_options.trace else place(options)
        target.check_ready(request, run_options, console)
        console.working_on("Compiling")
        first, *others = (request._replace(purpose=each) for each in run_options.purposes)
        binaries = {first.purpose: building.build_program(target, first, console, keep)}
        for other in others:  # The first build has shown the warnings.
            binaries[other.purpose] = building.build_program(target.unjudged(), other, Console())
        yield Programs(request.project, target, binaries)


def show(sources: Sources, options: BuildOptions, console: Console) -> RunResult:
    """Lists what nvcc makes of the sources, and runs nothing."""
    from nvcc_plugin.diagnosis import kernel_choice
    from nvcc_plugin.targets.gpu import listings

    assert options.show
    with eviction.in_use():
        request = building.prepare(sources, options, console)
        console.working_on("Compiling")
        machine = probe_machine()
        target = gpu_target(require_nvcc(machine, f"show {options.show}"), machine)
        with building.explained(request.project):
            listing = listings.listing(options.show, target, request)
    known = [*(each.name for each in listing.resources), *(e.function for e in listing.passages)]
    if message := kernel_choice.unmatched(options.kernels, known):
        raise UsageError(message)
    listing = kernel_choice.chosen_listing(listing, options.kernels)
    return RunResult("", 0, target.name, None, listing=listing, notices=tuple(console.notices))
