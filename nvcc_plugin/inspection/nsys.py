"""Traces a program with Nsight Systems, and reads the summary of a trace."""

import csv
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from nvcc_plugin.diagnosis.overlap import overlap_advice
from nvcc_plugin.errors import RunError, UsageError
from nvcc_plugin.inspection import tools
from nvcc_plugin.inspection.inspected import Inspected
from nvcc_plugin.inspection.user_options import UserOptions
from nvcc_plugin.program.events import triple
from nvcc_plugin.program.runner import Run, Runner
from nvcc_plugin.results.place import shown_path
from nvcc_plugin.results.profile import Activity, KernelProfile, Profile, Work
from nvcc_plugin.toolchain.symbols import kernel_names
from nvcc_plugin.vocabulary import worded

Row = dict[str, str]

_KERNELS = "cuda_gpu_kern_gb_sum"
_TRACE = "cuda_gpu_trace"
_MOST_WORK = 5000
_TRANSFER_SIZES = "cuda_gpu_mem_size_sum"
_ACTIVITIES: dict[str, Literal["transfer", "api", "nvtx", "os"]] = {
    "cuda_gpu_mem_time_sum": "transfer",
    "cuda_api_sum": "api",
    "nvtx_sum": "nvtx",
    "osrt_sum": "os",
}
_RAW_TRACE = re.compile(r"^\s+/.*\.qdstrm$", re.MULTILINE)
_NO_IMPORTER = (
    "nsys recorded a trace, but could not turn it into a report. Its importer usually lacks the "
    "library libdw.so.1: `apt install libdw1`, or `conda install -c conda-forge elfutils`."
)
_NO_KERNELS = (
    "The trace holds no kernels: the program launched none, there was no GPU, or this nsys is "
    f"older than the driver. {tools.OFFER_TIMING}"
)


def profile(runner: Runner, arguments: Sequence[str]) -> Inspected:
    options, folder = UserOptions(arguments), runner.project.folder
    report = shown_path(runner.scratch, folder).replace("%", "%%") + "/trace-%p"
    command = [
        *(str(tools.require("nsys")), "profile"),
        *options.unless_given("--trace", "cuda,nvtx", "-t"),
        # Sampling the CPU needs permissions that hosted notebooks rarely have.
        *options.unless_given("--sample", "none", "-s"),
        *options.unless_given("--cpuctxsw", "none"),
        *options.unless_given("--output", report, "-o"),
        *options.unless_given("--force-overwrite", "true", "-f"),
        *arguments,
    ]
    progress = ("Collecting data...", "Generating '", "\r[1/", "[1/1] [", "Generated:")
    run = runner.run(command, tool_prefixes=(*progress, f"\t{folder}", f"    {folder}"))
    reports = _reports(run, runner)
    if not reports and run.returncode < 0:
        return Inspected([run], profile=Profile("nsys", ()))  # A time-out or a signal.
    if not reports and (_RAW_TRACE.search(run.all_output) or any(runner.scratch.glob("*.qdstrm"))):
        raise RunError(f"{_NO_IMPORTER}\n{worded(tools.OFFER_TIMING)}")
    if not reports:
        raise RunError(
            f"nsys wrote no report (exit code {run.returncode}); its message is above. "
            + worded(f"{tools.CHECK_OPTIONS}\n{tools.OFFER_TIMING}")
        )
    found = read(reports[0], folder)
    if len(reports) > 1:
        found = replace(found, notes=(*found.notes, tools.one_of_several(len(reports))))
    return Inspected([run], profile=found)


def read(report: Path, folder: Path) -> Profile:
    name = shown_path(report, folder)
    tables = _summaries(report, name)
    kernels = tuple(_kernels(tables[_KERNELS]))
    timeline = _timeline(tables[_TRACE][:_MOST_WORK])
    notes = [] if kernels else [worded(_NO_KERNELS)]
    if len(tables[_TRACE]) > _MOST_WORK:
        notes.append(f"The timeline ends after {_MOST_WORK:,} launches and copies.")
    return Profile(
        "nsys",
        kernels,
        advice=tuple(overlap_advice(timeline)),
        timeline=timeline,
        activities=tuple(_activities(tables)),
        notes=tuple(notes),
        report=Path(name),
    )


def _reports(run: Run, runner: Runner) -> list[Path]:
    lines = [line.strip() for line in run.all_output.rpartition("Generated:")[2].splitlines()]
    named = [Path(line) for line in lines if line.startswith("/") and line.endswith(".nsys-rep")]
    return sorted(runner.scratch.glob("*.nsys-rep")) or [path for path in named if path.is_file()]


def _summaries(report: Path, name: str) -> dict[str, list[Row]]:
    summaries = [_KERNELS, _TRACE, _TRANSFER_SIZES, *_ACTIVITIES]
    with tempfile.TemporaryDirectory() as scratch:
        # Left to itself, nsys would export its database beside the user's file.
        export = [] if report.suffix == ".sqlite" else ["--sqlite", f"{scratch}/trace.sqlite"]
        answer = tools.ask(
            tools.require("nsys"),
            *("stats", *export, "--report", ",".join(summaries)),
            *("--format", "csv", "--output", f"{scratch}/summary", str(report)),
        )
        errors = [line for line in answer.output.splitlines() if _is_error(line)]
        if answer.returncode or errors:  # It exits with 0 when it cannot read the file.
            said = errors[0] if errors else answer.output.strip()[-500:]
            raise UsageError(f"{name} is not a report that this Nsight Systems can read.\n{said}")
        return {each: _rows(Path(scratch, f"summary_{each}.csv")) for each in summaries}


def _is_error(line: str) -> bool:
    return line.startswith(("ERROR", "Exportation error"))


def _rows(path: Path) -> list[Row]:
    if not path.exists():
        return []
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        return list(csv.DictReader(file))


def _kernels(rows: Sequence[Row]) -> Iterator[KernelProfile]:
    names = kernel_names(row["Name"] for row in rows)
    for row in rows:
        launches = int(row["Instances"])
        grid, block = (triple(row[each].split()) for each in ("GridXYZ", "BlockXYZ"))
        yield KernelProfile(
            *(names[row["Name"]], launches, grid, block),
            duration_seconds=float(row["Total Time (ns)"]) / launches / 1e9,
        )


def _timeline(rows: Sequence[Row]) -> tuple[Work, ...]:
    spans = [(int(row["Start (ns)"]), int(row["Duration (ns)"])) for row in rows]
    first = min((start for start, _ in spans), default=0)
    length = max((start + duration - first for start, duration in spans), default=0) or 1
    names = kernel_names(row["Name"] for row in rows if row["GrdX"])
    return tuple(
        Work(
            names.get(row["Name"], row["Name"].strip("[]")),
            int(row["Strm"]),
            _kind_of(row),
            (start - first) / length,
            (start + duration - first) / length,
            seconds=duration / 1e9,
            bytes=round(float(row["Bytes (MB)"]) * 1e6) if row["Bytes (MB)"] else None,
            is_pageable="Pageable" in (row["SrcMemKd"], row["DstMemKd"]),
        )
        for row, (start, duration) in zip(rows, spans, strict=True)
    )


def _kind_of(row: Row) -> Literal["kernel", "to device", "to host", "other"]:
    if row["GrdX"]:
        return "kernel"
    if re.search("Host-to-Device|HtoD", row["Name"]):
        return "to device"
    return "to host" if re.search("Device-to-Host|DtoH", row["Name"]) else "other"


def _activities(tables: dict[str, list[Row]]) -> Iterator[Activity]:
    sizes = {row["Operation"]: float(row["Total (MB)"]) * 1e6 for row in tables[_TRANSFER_SIZES]}
    for summary, kind in _ACTIVITIES.items():
        for row in tables[summary]:
            name = row.get("Name") or row.get("Operation") or row.get("Range", "")
            count = row.get("Num Calls") or row.get("Count") or row["Instances"]
            yield Activity(
                kind,
                name.removeprefix(":").strip("[]") if kind in ("transfer", "nvtx") else name,
                int(count),
                float(row["Total Time (ns)"]) / 1e9,
                float(row["Med (ns)"]) / 1e9,
                sizes.get(name),
            )
