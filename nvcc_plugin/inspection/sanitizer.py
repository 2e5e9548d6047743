"""Runs a program under each of compute-sanitizer's checks."""

import re
from collections.abc import Sequence

from nvcc_plugin.diagnosis.verdict import Verdict
from nvcc_plugin.errors import RunError
from nvcc_plugin.files import text_if_any
from nvcc_plugin.inspection import sanitizer_log, tools
from nvcc_plugin.inspection.inspected import Inspected
from nvcc_plugin.inspection.sanitizer_faults import ASSERT
from nvcc_plugin.program.events import Fault, of_kind
from nvcc_plugin.program.runner import Run, Runner
from nvcc_plugin.results.findings import Finding
from nvcc_plugin.results.place import shown_path
from nvcc_plugin.vocabulary import worded

_DEVICE_FRAMES = ("--show-backtrace", "device")
CHECKS = {
    # The padding keeps an overrun from landing in the next allocation, where it would be legal.
    # The launch guard reports failed calls, in the same words as on the CPU target.
    "memcheck": ("--padding", "256", "--report-api-errors", "no", *_DEVICE_FRAMES),
    "racecheck": _DEVICE_FRAMES,
    "synccheck": _DEVICE_FRAMES,
    "initcheck": (),  # The host's frames give the line of a copy.
}
"""The tool runs one check at a time, and the others presume that memcheck passes."""

# The host's frames give the line of an allocation.
_FOR_LEAKS = (*CHECKS["memcheck"][: -len(_DEVICE_FRAMES)], "--leak-check", "full")

_ON_THE_CPU = "`$sanitize_on_cpu` checks the program without a GPU."
_FAILURES = {
    "before first instrumented API call": (
        "checked nothing: the program never reached a GPU. Either this machine has none (see "
        "$info), or the program ended before its first CUDA call."
    ),
    "Unable to allocate enough memory": (
        "ran out of memory, and left launches unchecked. Try a smaller input, or synchronise more "
        "often."
    ),
    "will be disabled": "checked nothing: it does not work in this GPU's mode.",
    "WDDM debugger interface": (
        "checked nothing: under WSL 2, Windows must first allow debugging the GPU. As an "
        "administrator, run EnableDebuggerInterface.bat from the Windows toolkit's "
        "compute-sanitizer folder."
    ),
    "Device not supported|Failed to initialize|Unable to find injection|Sanitizer Error"
    "|unsupported driver": (
        "checked nothing: it could not watch this GPU. Install the version that matches the "
        "driver's CUDA version."
    ),
    "No attachable process|timed.out": "checked nothing: it could not attach to the program.",
}
_NO_NESTED_LAUNCHES = "Dynamic Parallelism is not supported"
_ONLY_MEMCHECK = (
    "Note: only memory use was checked. compute-sanitizer cannot look for races, bad barriers or "
    "uninitialised reads in a program that launches kernels from kernels."
)
_CRASHED = "didn't terminate successfully"
_LINES_SHOWN = 40


def check(runner: Runner) -> Inspected:
    runs: list[Run] = []
    findings: list[Finding] = []
    for name, usual in CHECKS.items():
        options = _FOR_LEAKS if name == "memcheck" and runner.options.leak_check else usual
        logs, run = _run(runner.quiet() if runs else runner, name, options)
        log = "\n".join(logs)
        if runs and _NO_NESTED_LAUNCHES in log:
            return Inspected(runs, tuple(findings), notices=(_ONLY_MEMCHECK,))
        runs.append(run)
        found = _findings(logs, run, runner)
        if name == "initcheck" and "not printed" in log and not _has_error(found):
            # Warnings about copies have used up the list, and may hide a kernel's read.
            only_kernels = ("--check-api-memory-access", "no")
            found += _findings(*_run(runner.quiet(), name, only_kernels), runner)
        findings += [each for each in found if each not in findings]
        # What is allowed must not keep the later checks from running.
        barring = Verdict(findings=tuple(found)).allowing([*runner.options.allow, "leak"])
        if barring.error_count or run.returncode or of_kind(run.events, Fault):
            break
    return Inspected(runs, tuple(findings))


def _has_error(findings: Sequence[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def _run(runner: Runner, name: str, options: Sequence[str]) -> tuple[list[str], Run]:
    scratch = shown_path(runner.scratch, runner.project.folder).replace("%", "%%")
    earlier = set(runner.scratch.glob("*.log"))
    run = runner.run(
        [
            *(str(tools.require("compute-sanitizer")), "--tool", name, *options),
            *("--launch-timeout", "0"),  # Otherwise a late first CUDA call goes unchecked.
            *("--print-limit", "1000", "--log-file", f"{scratch}/{name}-%p.log"),
        ],
        tool_prefixes=(sanitizer_log.PREFIX,),
    )
    logs = map(text_if_any, sorted(set(runner.scratch.glob(f"{name}-*.log")) - earlier))
    return list(filter(None, logs)) or [run.all_output], run


def _findings(logs: Sequence[str], run: Run, runner: Runner) -> list[Finding]:
    """`logs` has one for each process."""
    log = "\n".join(logs)
    found = sanitizer_log.findings(log, runner.project)
    unknown = sanitizer_log.unknown_lines(log)
    if of_kind(run.events, Fault) and any(each.kind == ASSERT for each in found):
        found = [each for each in found if each.kind != ASSERT]  # The guard has the kernel too.
    elif not _has_error(found) and not run.timed_out_after:
        _raise_if_it_could_not_check(unknown)
        if run.returncode < 0:  # The verdict explains a signal.
            return found
        for each in logs:
            _raise_unless_clean(each, run, runner)
    if unknown:
        found.append(Finding("warning", "a message of compute-sanitizer's", _as_it_came(unknown)))
    return found


def _raise_if_it_could_not_check(lines: Sequence[str]) -> None:
    for pattern, cause in _FAILURES.items():
        if line := next((line for line in lines if re.search(pattern, line)), None):
            raise RunError(
                f"compute-sanitizer {worded(cause)}\n"
                f"compute-sanitizer: {line}\n{worded(_ON_THE_CPU)}"
            )


def _raise_unless_clean(log: str, run: Run, runner: Runner) -> None:
    """To list no error is not enough: the tool must have looked, and counted none."""
    lines = [line.rstrip() for line in sanitizer_log.own_lines(log) if line.strip()]
    if _CRASHED in log:
        raise RunError(f"The program crashed in host code, or was killed.\n{_as_it_came(lines)}")
    summaries = [line for line in lines if "SUMMARY:" in line]
    if any(re.search(r"\b[1-9]\d* errors?\b", line) for line in summaries):
        # The tool counts a copy of unwritten bytes as an error.
        kinds = {each.kind for each in sanitizer_log.findings(log, runner.project)}
        if sanitizer_log.COPY not in kinds or sanitizer_log.unknown_lines(log):
            raise RunError(f"compute-sanitizer found errors.\n{_as_it_came(lines)}")
    if not summaries and not (lines and run.returncode):
        raise RunError(
            f"compute-sanitizer ended without a verdict (exit code {run.returncode}).\n"
            f"{_as_it_came(lines) or log.strip()[-500:]}\n{worded(_ON_THE_CPU)}"
        )


def _as_it_came(lines: Sequence[str]) -> str:
    shown = [f"compute-sanitizer: {line}" for line in lines if line != "COMPUTE-SANITIZER"]
    if len(shown) > _LINES_SHOWN:
        shown[_LINES_SHOWN - 1 : -1] = [f"… and {len(shown) - _LINES_SHOWN:,} more lines …"]
    return "\n".join(shown)
