"""Links NVIDIA's libraries by themselves, wherever they are installed."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from nvcc_plugin.build.flags import Flags, path_flag
from nvcc_plugin.build.packages import PACKAGES, Package
from nvcc_plugin.source.project import Project
from nvcc_plugin.targets.gpu.compiler import Compiler
from nvcc_plugin.toolchain.search import wheel_roots

_DRIVER_CALL = re.compile(
    r"cu(Init$|(Device|Ctx|Mem|Module|Launch|Driver|GetError|Stream)[A-Za-z])"
)


def with_libraries(flags: Flags, project: Project, compiler: Compiler) -> Flags:
    """A package that is absent adds nothing: its header may be in a branch that is not compiled."""
    included = project.included_names
    named = flags.values("-l")
    for package in PACKAGES:
        wanted = [library for header, library in package.headers.items() if header in included]
        wanted += [library for library in package.headers.values() if library in named]
        if wanted:
            flags = flags.plus(*_include_flags(package, compiler))
        for library in dict.fromkeys(filter(None, wanted)):
            if f"{library}_static" not in named:
                flags = _linked(flags, library, package, compiler)
    if flags.last("-cudart") == "shared":
        runtime = (Path(each) for each in compiler.nvcc.library_dirs if not each.endswith("stubs"))
        flags = flags.plus(*(word for folder in runtime for word in _run_path(folder)))
    names = (name for file in project.files.values() for name in file.survey.names)
    if "cuda.h" in included and "cuda" not in named and any(map(_DRIVER_CALL.match, names)):
        flags = flags.plus("-Xlinker", "--as-needed", "-lcuda") if _has_driver(compiler) else flags
    return flags


def _has_driver(compiler: Compiler) -> bool:
    return any(Path(folder, "libcuda.so").exists() for folder in compiler.library_dirs)


def _roots(package: Package, compiler: Compiler) -> Iterator[Path]:
    for prefix in filter(None, [os.environ.get("CONDA_PREFIX"), sys.prefix]):
        yield from Path(prefix).glob("targets/*")
        yield Path(prefix)
    for root in wheel_roots():
        yield root / f"cu{compiler.nvcc.major}"
        if compiler.nvcc.major < 13 or not package.in_toolkit:
            yield root / package.name.lower()


def _include_flags(package: Package, compiler: Compiler) -> list[str]:
    header = next(iter(package.headers))
    if any(Path(folder, header).exists() for folder in compiler.include_dirs):
        return []
    folders = (root / "include" for root in _roots(package, compiler))
    folder = next((each for each in folders if (each / header).exists()), None)
    return path_flag("-isystem", folder) if folder else []


def _linked(flags: Flags, library: str, package: Package, compiler: Compiler) -> Flags:
    """Wheels have no unversioned link to a library, and are not on the loader's path."""
    folders = [Path(each) for each in (*flags.values("-L"), *compiler.library_dirs)]
    for folder in [*folders, *(root / "lib" for root in _roots(package, compiler))]:
        files = sorted(folder.glob(f"lib{library}.so*"))
        if files and folder.name != "stubs":
            others = [f"-l{name}" for name in flags.values("-l") if name != library]
            flags = flags.without("-l").plus(*others, *path_flag("-L", folder))
            return flags.plus(f"-l:{files[0].name}", *_run_path(folder))
    return flags


def _run_path(folder: Path) -> list[str]:
    """nvcc splits this at commas and hands it to a shell, so a few folders cannot be named."""
    name = str(folder.absolute())
    return [] if re.search(r'[$`",\\]', name) else ["-Xlinker", f'-rpath="{name}"']
