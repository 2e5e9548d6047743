"""Reads reports that the profilers wrote earlier, here or elsewhere."""

from collections.abc import Sequence
from pathlib import Path

from nvcc_plugin.errors import UsageError
from nvcc_plugin.inspection import ncu_report, nsys
from nvcc_plugin.inspection.side_by_side import side_by_side
from nvcc_plugin.results.profile import Profile


def read_reports(names: Sequence[str], folder: Path) -> list[Profile]:
    """One profile for each tool, in which its reports stand side by side."""
    by_tool: dict[str, dict[str, Profile]] = {}
    for name in dict.fromkeys(names):
        found = _read_report(Path(name), folder)
        by_tool.setdefault(found.source, {})[name] = found
    return [side_by_side(each) for each in by_tool.values()]


def _read_report(path: Path, folder: Path) -> Profile:
    """Read a report of Nsight Compute or Nsight Systems, named from `folder`."""
    path = folder / path.expanduser()
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Name a report, such as profile.ncu-rep.")
    if path.suffix in (".nsys-rep", ".sqlite"):
        return nsys.read(path, folder)
    return ncu_report.read(path, folder)
