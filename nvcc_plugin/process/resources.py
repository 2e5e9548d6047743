"""What this machine has to spare. It needs Linux, and elsewhere says that there is nothing."""

import re
from contextlib import suppress
from pathlib import Path

from nvcc_plugin.process.job import core_count

_GROUPS = Path("/sys/fs/cgroup")
_LIMITS_AND_USES = (
    ("memory.max", "memory.current"),
    ("memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes"),
)


def free_memory_bytes() -> int:
    """The least of the machine's and of any container's or job's."""
    available = re.search(r"MemAvailable: +(\d+) kB", _read(Path("/proc/meminfo")))
    own = Path(_read(Path("/proc/self/cgroup")).rpartition("0::/")[2].strip())
    figures = [int(available[1]) << 10 if available else 0]
    for group in (own, *own.parents):
        for limit, use in _LIMITS_AND_USES:
            with suppress(ValueError):
                figures.append(
                    int(_read(_GROUPS / group / limit)) - int(_read(_GROUPS / group / use))
                )
    return min(figures)


def has_idle_core(*, but_for: int) -> bool:
    """`but_for` is the number of running processes that do not count, besides this one."""
    running = re.search(r"(\d+)/", _read(Path("/proc/loadavg")))
    return bool(running and int(running[1]) - 1 - but_for < core_count())


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
