"""What comes of running a program under a tool."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from nvcc_plugin.program.runner import Run

if TYPE_CHECKING:  # Slow to import, and most runs measure nothing.
    from nvcc_plugin.results.findings import Finding
    from nvcc_plugin.results.profile import Profile
    from nvcc_plugin.results.trace import Trace


class Inspected(NamedTuple):
    runs: Sequence[Run]
    """Every run that was made. The first one's output was shown."""
    findings: tuple[Finding, ...] = ()
    """The tool's own. Those of the CPU target's checks are among the runs' events."""
    profile: Profile | None = None
    notices: tuple[str, ...] = ()
    trace: Trace | None = None
