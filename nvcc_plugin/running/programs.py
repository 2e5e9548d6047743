"""Builds what a run needs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.cache import eviction
from nvcc_plugin.console import Console
from nvcc_plugin.errors import BuildError, UsageError
from nvcc_plugin.options import BuildOptions, Purpose, RunOptions
from nvcc_plugin.results.run import RunResult
from nvcc_plugin.source.project import Project
from nvcc_plugin.source.selection import Sources
from nvcc_plugin.targets import building
from nvcc_plugin.targets.placement import choose_cpu_target, choose_target, gpu_target
from nvcc_plugin.targets.protocol import BuildRequest, Target
from nvcc_plugin.toolchain.gpus import probe_machine
from nvcc_plugin.toolchain.nvcc import require_nvcc
from nvcc_plugin.vocabulary import terms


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
        needs_cpu = _option_for_the_cpu(run_options)
        target = (
            choose_cpu_target(options, needs_cpu, console) if needs_cpu else choose_target(options)
        )
        target.check_ready(request, run_options, console)
        console.working_on("Compiling")
        first, *others = (request._replace(purpose=each) for each in run_options.purposes)
        binaries = {first.purpose: building.build_program(target, first, console, keep)}
        for other in others:  # The first build has shown the warnings.
            binaries[other.purpose] = building.build_program(target.unjudged(), other, Console())
        if run_options.watch:
            binaries["run"] = _with_watches(target, request, run_options.watch)
        yield Programs(request.project, target, binaries)


def _option_for_the_cpu(options: RunOptions) -> str | None:
    if options.trace or options.watch:
        return terms().trace if options.trace else terms().watch
    return None if options.shuffle is None else terms().shuffle


def _with_watches(target: Target, request: BuildRequest, wanted: Sequence[str]) -> Path:
    """The program has been built as it is, so any error now is an expression's."""
    from nvcc_plugin.source.watches import read_watches, watched_texts

    request = request._replace(texts=watched_texts(request.project, read_watches(wanted)))
    try:
        return building.build_program(target.unjudged(), request, Console())
    except BuildError as error:
        cause = str(error).partition("\n")[2] or error
        raise BuildError(
            f"{terms().watch} cannot work out an expression before its line. A variable that the "
            f"line declares can be watched from the next one.\n{cause}"
        ) from None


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
