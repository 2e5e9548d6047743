"""Parses compute-sanitizer's log into findings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from nvcc_plugin.diagnosis.problems import PROBLEMS
from nvcc_plugin.inspection.sanitizer_faults import allocation, headline_of, kind_and_message
from nvcc_plugin.program.events import triple
from nvcc_plugin.results.findings import Finding
from nvcc_plugin.results.place import Place
from nvcc_plugin.results.run import Triple
from nvcc_plugin.source.project import Project
from nvcc_plugin.toolchain.symbols import base_name, kernel_names

PREFIX = "========="
COPY = "uninitialised memory in a copy"

_FRAME_START = re.compile(
    r"(?:^at |^Device Frame: ?|(?:access|\)) at | at (?=\S+\+0x))(.*?)(?: \[\d+ hazards?\])?$"
)
_FRAME_FORMS = [
    re.compile(r"(?P<function>.+)[+:]0x[0-9a-f]+(?: in (?P<file>.+):(?P<line>\d+))?"),
    # Older versions put the function last.
    re.compile(r"0x[0-9a-f]+ in (?:(?P<file>.+?):(?P<line>\d+):)?(?P<function>.+)"),
    re.compile(r"(?P<file>.+?):(?P<line>\d+):(?P<function>.+) \[0x[0-9a-f]+\]"),
    re.compile(r"(?P<function>.+) in (?P<file>.+):(?P<line>\d+)"),
]
_INDEX = r"\((\d+), ?(\d+), ?(\d+)\)"
_OTHER_FAULTS = re.compile(
    r"(?i)leaked |barrier error|deadlock|malloc/free|use-|potential|invalid|uninitialized|"
    r"(?:host API )?memory access error|illegal|misaligned|out-of-range|stack overflow"
)
_NO_NEWS = re.compile(r"COMPUTE-SANITIZER$|(?:ERROR|RACECHECK|LEAK) SUMMARY|Target application ret")
_HOST_LINE = re.compile(r"(?:^Host Frame:| in |^in )([^\s:][^:]*?\.\w+):(\d+)")


@dataclass(frozen=True)
class _Frame:
    function: str
    file: str | None
    line: int


def own_lines(log: str) -> list[str]:
    lines = (line for line in log.splitlines() if line.startswith(PREFIX))
    return [line.removeprefix(PREFIX).removeprefix(" ") for line in lines]


def findings(log: str, project: Project) -> list[Finding]:
    """One finding for each kind of fault on each line, with its first thread as the example."""
    folded: dict[object, Finding] = {}
    for record in _records(log):
        for finding in _findings_in(record, project):
            key = (
                finding.severity,
                finding.kind,
                finding.kernel,
                finding.place,
                finding.other_place,
                re.sub(r"0x\w+|\d+", "", finding.message),
            )
            earlier = folded.get(key)
            folded[key] = (
                replace(earlier, count=earlier.count + finding.count) if earlier else finding
            )
    found = list(folded.values())
    if found and (unlisted := re.search(r"(\d+) errors? (?:were|was) not printed", log)):
        message = f"compute-sanitizer counted {int(unlisted[1]):,} more errors than it listed."
        found.append(Finding("warning", "more errors", message))
    return found


def unknown_lines(log: str) -> list[str]:
    """What the tool said that is neither a finding nor routine."""
    unknown = (each for each in _records(log) if not _is_finding(each))
    return [line for record in unknown if not _NO_NEWS.match(record[0]) for line in record]


def _records(log: str) -> Iterator[list[str]]:
    """A headline and the indented lines below it."""
    record: list[str] = []
    for line in own_lines(log):
        if record and not line.startswith("  "):
            yield record
            record = []
        if line.strip():
            record.append(line.strip())
    if record:
        yield record


def _is_finding(record: Sequence[str]) -> bool:
    headline = headline_of(record)
    is_fault = "Race reported" in headline or any(_frames(record)) or _OTHER_FAULTS.match(headline)
    return bool(is_fault) and "SUMMARY" not in headline


def _findings_in(record: Sequence[str], project: Project) -> list[Finding]:
    if not _is_finding(record):
        return []
    text = "\n".join(record)
    if "Race reported" in record[0]:
        found = list(_races(record, project))
    elif re.search(r"(?m)^Uninitialized access .* by cudaMemc\w+ source", text):
        found = [_copy_of_unwritten(record, project)]
    elif record[0].startswith("Leaked "):
        found = [_leak(record, project)]
    else:
        found = [_fault(record, project)]
    is_warning = re.match(r"(?i)(malloc/free )?warn", record[0])
    return [replace(each, severity="warning") for each in found] if is_warning else found


def _fault(record: Sequence[str], project: Project) -> Finding:
    text, frames = "\n".join(record), list(_frames(record))
    named = [frame for frame in frames if not frame.function.startswith("__assertfail")]
    kernel = _name(named[-1]) if named else None
    # racecheck gives no callers, so its one frame may be a function's.
    if kernel and headline_of(record).startswith("Potential") and not _is_kernel(kernel, project):
        kernel = None
    return Finding(
        "error",
        *kind_and_message(record),
        kernel=kernel,
        place=_users_place(frames, project),
        block=_index(rf"block {_INDEX}", text),
        thread=_index(rf"[Tt]hread(?:s starting at)? {_INDEX}", text),
        allocation=allocation(text),
    )


def _races(record: Sequence[str], project: Project) -> Iterator[Finding]:
    """The headline has one access, and each line below it another that it races with."""
    first_frames = list(_frames(record[:1]))
    # The tool names the function that holds an access, which need not be the kernel.
    kernel = next((name for name in map(_name, _frames(record)) if _is_kernel(name, project)), None)
    for line in [each for each in record[1:] if "access at" in each] or [""]:
        first, second = (re.search(r"(\w+) access at", each) for each in (record[0], line))
        hazards = re.search(r"\[(\d+) hazards?\]", line)
        yield Finding(
            "error",
            "shared-memory race",
            f"One thread's {first[1].lower() if first else 'access'} and another's "
            f"{second[1].lower() if second else 'access'} reach the same shared memory with "
            "nothing to order them. Put __syncthreads() between them, or __syncwarp() within a "
            "warp.",
            kernel=kernel,
            place=_users_place(first_frames, project),
            other_place=_users_place(list(_frames([line])), project),
            count=max(1, int(hazards[1])) if hazards else 1,
        )


def _is_kernel(name: str, project: Project) -> bool:
    declaration = re.compile(rf"__global__[^;{{}}]*\b{re.escape(base_name(name))}\s*[(<]")
    return any(declaration.search(file.text) for file in project.files.values())


def _host_place(record: Sequence[str], project: Project) -> Place | None:
    places = (_HOST_LINE.search(line) for line in record)
    return _users_place([_Frame("", e[1].strip(), int(e[2])) for e in places if e], project)


def _leak(record: Sequence[str], project: Project) -> Finding:
    amount = record[0].removeprefix("Leaked ").partition(" at ")[0]
    message = PROBLEMS["leak"].message.format(amount=amount)
    return Finding("error", PROBLEMS["leak"].kind, message, place=_host_place(record, project))


def _copy_of_unwritten(record: Sequence[str], project: Project) -> Finding:
    size = re.search(r"of size ([\d,.]+ bytes?)", record[0])
    return Finding(
        "warning",
        COPY,
        f"This copy{f' of {size[1]}' if size else ''} reads bytes that nothing has written. "
        "That is harmless for a struct's padding, as in Thrust's own copies, or if they are never "
        "used. Otherwise check that the kernel covers the whole array.",
        place=_host_place(record, project),
    )


def _frames(record: Sequence[str]) -> Iterator[_Frame]:
    """Places in device code, the innermost first."""
    for line in record:
        if start := _FRAME_START.search(line):
            forms = (form.fullmatch(start[1]) for form in _FRAME_FORMS)
            if frame := next(filter(None, forms), None):
                yield _Frame(frame["function"], frame["file"], int(frame["line"] or 0))


def _name(frame: _Frame) -> str:
    return kernel_names([frame.function])[frame.function]


def _users_place(frames: Sequence[_Frame], project: Project) -> Place | None:
    """The innermost frame in the user's own files. Newer versions print only a file's name."""
    placed = [(frame.file, frame.line) for frame in frames if frame.file]
    for file, line in placed:
        for path in project.files:
            parts = PurePath(file).parts
            if parts == (path.name,) or parts[-len(path.parts) :] == path.parts:
                return Place.at(str(path), line, project.folder)
    return Place(*placed[0]) if placed else None


def _index(pattern: str, text: str) -> Triple | None:
    match = re.search(pattern, text)
    return triple(match.groups()) if match else None
