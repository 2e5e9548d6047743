"""Runs a program under Nsight Compute."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from nvcc_plugin.errors import RunError
from nvcc_plugin.files import text_if_any
from nvcc_plugin.inspection import ncu_failures, ncu_report, tools
from nvcc_plugin.inspection.inspected import Inspected
from nvcc_plugin.inspection.user_options import UserOptions
from nvcc_plugin.program.events import Ended, LaunchFailed, kernel_launches, of_kind
from nvcc_plugin.program.runner import Run, Runner
from nvcc_plugin.results.place import shown_path
from nvcc_plugin.results.profile import Profile
from nvcc_plugin.toolchain.symbols import base_name
from nvcc_plugin.vocabulary import terms

LAUNCHES_PER_KERNEL = 3
LAUNCHES_IN_ALL = 30
MOST_RUNS = 4

_INVOCATIONS = "|".join(str(n + 1) for n in range(LAUNCHES_PER_KERNEL))
_GRACE_SECONDS = 5
_BOOST = "--pipeline-boost-state"
_OWN_FILES = ("-o", "--export", "--log-file")

SECTIONS = (
    "SpeedOfLight",
    "SpeedOfLight_RooflineChart",
    "ComputeWorkloadAnalysis",
    "MemoryWorkloadAnalysis",
    "MemoryWorkloadAnalysis_Tables",
    "SchedulerStats",
    "WarpStateStats",
    "InstructionStats",
    "LaunchStats",
    "Occupancy",
    "SourceCounters",
)
"""What the figures and ncu's advice need. `--set full` would replay each kernel more often."""

_COUNT_OPTIONS = ("-c", "--launch-count")
_FILTER_OPTIONS = (
    *("-k", "--kernel-name", "--kernel-id", "--filter-mode"),
    *("-s", "--launch-skip", "--launch-skip-before-match"),
    *("--nvtx-include", "--nvtx-exclude", "--range-filter", "--profile-from-start"),
)
_PRINT_OPTIONS = ("--page", "--csv", "--print-")
_QUESTIONS = ("--help", "-h", "--version", "-v", "--list-", "--query-")
_OWN_LINES = ("==PROF==", "==WARNING==", "==ERROR==")


def profile(runner: Runner, arguments: Sequence[str]) -> Inspected:
    if any(word.startswith(_QUESTIONS) for word in arguments):
        run = runner.run(command_with(arguments))
        return Inspected([run], profile=Profile("ncu", ()))
    options = UserOptions(arguments)
    if runner.options.kernels and not options.has(*_FILTER_OPTIONS):
        options = UserOptions([*arguments, *_only(map(base_name, runner.options.kernels))])
    notes: list[str] = []
    runs: list[Run] = []
    run, log, reports = _run(runner, options, "profile")
    if not reports or "LaunchFailed" in log:
        return Inspected([run], profile=_without_report(run, log, options))
    found = ncu_report.read(reports[0], runner.project.folder, options)
    if len(reports) > 1:
        notes.append(tools.one_of_several(len(reports)))
    elif not run.returncode and not options.has(*_COUNT_OPTIONS, *_FILTER_OPTIONS, *_OWN_FILES):
        found, runs = _with_crowded_out(found, run, runner.quiet(), options)
    notes = [*_bound_note(found, run, options), *notes, *ncu_failures.complaints(log)]
    return Inspected([run, *runs], profile=replace(found, notes=(*notes, *found.notes)))


def command_with(arguments: Sequence[str]) -> list[str]:
    """Starts ncu so that it leaves the card's settings alone, unless the arguments ask otherwise.

    By default ncu pins the clocks and the tensor cores' boost, and a killed ncu never frees them.
    """
    ncu, options = tools.require("ncu"), UserOptions(arguments)
    words = options.unless_given("--clock-control", "none")
    if _BOOST in tools.ask(ncu, "--help").stdout:  # Older releases refuse the option.
        words += options.unless_given(_BOOST, "dynamic")
    return [str(ncu), *words, *arguments]


def _only(base_names: Iterable[str]) -> list[str]:
    names = "|".join(map(re.escape, base_names))
    return ["--kernel-id", f"::regex:^({names})$:{_INVOCATIONS}"]


def _run(runner: Runner, options: UserOptions, stem: str) -> tuple[Run, str, list[Path]]:
    """Also gives ncu's log and its reports."""
    folder = runner.project.folder
    scratch = Path(shown_path(runner.scratch, folder))
    log_file = [*options.values("--log-file"), str(scratch / f"{stem}.log")][0]
    command = command_with([*_defaults(options, scratch / stem, log_file), *options.words])
    run = runner.run(command, tool_prefixes=_OWN_LINES, grace=_GRACE_SECONDS)
    log = f"{run.all_output}\n{text_if_any(folder / log_file)}"
    return run, log, _reports(log, options, runner, stem)


def _with_crowded_out(
    found: Profile, run: Run, runner: Runner, options: UserOptions
) -> tuple[Profile, list[Run]]:
    """ncu counts a kernel's launches for each shape, so one kernel can use up the whole bound."""
    launched = {base_name(row.name) for row in kernel_launches(run.events)}
    latest, runs = found, []
    for number in range(2, MOST_RUNS + 1):
        missing = sorted(launched - {base_name(kernel.name) for kernel in found.kernels})
        if not missing or sum(kernel.launches for kernel in latest.kernels) < LAUNCHES_IN_ALL:
            break
        only = UserOptions([*options.words, *_only(missing)])
        again, _, reports = _run(runner, only, f"profile{number}")
        runs.append(again)
        if not reports:
            break
        latest = ncu_report.read(reports[0], runner.project.folder, options)
        found = replace(
            found,
            kernels=found.kernels + latest.kernels,
            lines=found.lines + latest.lines,
            advice=found.advice + latest.advice,
            metrics=found.metrics + latest.metrics,
            sources={**found.sources, **latest.sources},
            notes=(*found.notes, f"Later kernels come from another run, in {latest.report}."),
        )
    return found, runs


def _defaults(options: UserOptions, stem: Path, log_file: str) -> list[str]:
    words = options.unless_given("--import-source", "yes", "--import-sass")
    # %p keeps the ranks of an MPI job from overwriting each other's reports.
    report = str(stem).replace("%", "%%") + "-%p.ncu-rep"
    words += options.unless_given("--export", report, "-o")
    if not options.has("-f", "--force-overwrite"):
        words.append("--force-overwrite")
    if options.has_prefix(*_PRINT_OPTIONS):
        words += options.unless_given("--page", "details")  # Or --export would silence them.
    else:
        # Otherwise a kernel's printf can land in the middle of one of ncu's progress lines.
        words += options.unless_given("--log-file", log_file)
    if not options.has("--set", "--section", "--metrics"):
        words += [word for section in SECTIONS for word in ("--section", section)]
    if not options.has(*_COUNT_OPTIONS):
        words += ["--launch-count", str(LAUNCHES_IN_ALL)]
        if not options.has(*_FILTER_OPTIONS):
            words += ["--kernel-id", f":::{_INVOCATIONS}"]
    return words


def _reports(log: str, options: UserOptions, runner: Runner, stem: str) -> list[Path]:
    if not options.has("-o", "--export"):
        return sorted(runner.scratch.glob(f"{stem}-*.ncu-rep*"))
    # Only ncu knows what the macros in the user's name became, and whether it wrote the file.
    named = re.findall(r"^==PROF== Report: (.+?)\s*$", log, re.MULTILINE)
    return [path for name in named if (path := runner.project.folder / name).is_file()]


def _without_report(run: Run, log: str, options: UserOptions) -> Profile:
    if run.returncode < 0 and of_kind(run.events, Ended):  # The verdict explains a crash.
        return Profile("ncu", ())
    if explanation := ncu_failures.explain(log):
        raise RunError(explanation)
    if run.returncode or of_kind(run.events, LaunchFailed):
        return Profile("ncu", ())
    launched = dict.fromkeys(row.name for row in kernel_launches(run.events))
    raise RunError(ncu_failures.nothing_profiled(list(launched), options.has(*_FILTER_OPTIONS)))


def _bound_note(found: Profile, run: Run, options: UserOptions) -> list[str]:
    profiled = sum(kernel.launches for kernel in found.kernels)
    launched = sum(row.launches for row in kernel_launches(run.events))
    if options.has(*_COUNT_OPTIONS) or 0 < launched <= profiled:
        return []
    bound = f"{LAUNCHES_IN_ALL} launches"
    if not options.has(*_FILTER_OPTIONS):
        bound = f"{LAUNCHES_PER_KERNEL} launches of each kernel and shape, and {bound} in a run"
    count = f"Profiled {profiled:,} of {launched:,} launches. " if launched else ""
    return [
        f"{count}ncu replays each launch many times, so by default it takes at most {bound}; "
        f'choose others with {terms().profiler_args} "--launch-skip N --launch-count M".'
    ]
