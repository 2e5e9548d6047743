"""Where NVIDIA's programs are sought.

In order: PATH, CUDA_HOME and CUDA_PATH, /usr/local/cuda, the conda environment, wheels. No tree is
searched recursively, and a miss is not remembered, so a tool installed mid-notebook is found.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from nvcc_plugin.errors import MissingToolError

SYSTEM_TOOLKIT = Path("/usr/local/cuda")

STAND_IN_SIGNATURE = "nvcc-plugin's stand-in"
"""Is on the second line of each of our own scripts, which must never be taken for the real tool."""

CALLING_VARIABLE = "NVCC_PLUGIN_CALLING"
"""Names the real tool that is being called. A stand-in that a wrapper reaches instead stops."""


def find_all(name: str) -> Iterator[Path]:
    seen = set()
    for folder in folders():
        path = folder.absolute() / name
        if _is_real_program(path) and path.resolve() not in seen:
            seen.add(path.resolve())
            yield path
    if not seen and (in_package := _ask_pathfinder(name)) and _is_real_program(in_package):
        yield in_package


def find_tool(name: str) -> Path | None:
    return next(find_all(name), None)


def is_stand_in(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return STAND_IN_SIGNATURE.encode() in file.read(64)
    except OSError:
        return False


def path_without_stand_ins() -> str:
    folders = os.get_exec_path()
    # A folder such as ~/bin may hold a link to one of them, and much else besides.
    kept = (f for f in folders if Path(f, "nvcc").is_symlink() or not is_stand_in(Path(f, "nvcc")))
    return os.pathsep.join(kept)


def missing_tool(name: str, purpose: str, cure: str) -> MissingToolError:
    """`purpose` completes "needed to …"; `cure` is whole sentences."""
    return MissingToolError(
        f"{name} was not found, and it is needed to {purpose}.\n"
        f"It was sought on PATH, in CUDA_HOME and CUDA_PATH, in {SYSTEM_TOOLKIT}, "
        f"in the conda environment and among the installed wheels.\n{cure}"
    )


def wheel_roots() -> list[Path]:
    """The `nvidia` folders of installed wheels."""
    roots = (Path(entry, "nvidia") for entry in sys.path if entry)
    return [root for root in roots if os.access(root, os.X_OK)]


def _is_real_program(path: Path) -> bool:
    return os.access(path, os.X_OK) and path.is_file() and not is_stand_in(path)


def homes() -> list[Path]:
    """Where a toolkit may be installed."""
    named = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), SYSTEM_TOOLKIT]
    return [Path(home) for home in (*named, os.environ.get("CONDA_PREFIX"), sys.prefix) if home]


def folders() -> Iterator[Path]:
    yield from (Path(entry) for entry in os.get_exec_path() if entry)
    yield from (home / "bin" for home in homes())
    for root in wheel_roots():
        yield from sorted(root.glob("cu[0-9]*/bin"), reverse=True)


def _ask_pathfinder(name: str) -> Path | None:
    """It knows each package's own layout, but is slow to import and remembers its misses."""
    import cuda.pathfinder as pathfinder

    if name not in pathfinder.SUPPORTED_BINARY_UTILITIES:
        return None
    found = pathfinder.find_nvidia_binary_utility(name)
    return Path(found) if found else None
