"""Builds the runtime that programs link, once, into the cache."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from nvcc_plugin import cache
from nvcc_plugin.targets.cpu.settings import INCLUDE_DIR, Settings
from nvcc_plugin.targets.protocol import NATIVE_DIR, native_sources

RUNTIME_DIR = Path(__file__).parent / "runtime"
_USES = re.compile(rb"nvcc_plugin_uses_([a-z]+)[\0\d]")

_OG, _O1, _O2 = ("-Og",), ("-O1",), ("-O2",)

# The first cell on a machine waits for the runtime. Only these of -O2's passes speed it up, and
# the others would add a quarter to the wait. The pass for strlen is what inlines a small memcmp.
_GCC_QUICK_O2 = (
    *("-O1", "-finline-functions", "-finline-small-functions", "--param=max-inline-insns-auto=30"),
    *("-foptimize-sibling-calls", "-fstrict-aliasing", "-foptimize-strlen"),
    *("-freorder-blocks-algorithm=stc", "-fipa-ra", "-fcaller-saves", "-fpeephole2"),
    *("-falign-functions", "-falign-loops", "-fno-tree-pta"),
)

# These checks run for a launch, a copy or a doubt, and not for the usual access. As a part of their
# own they let two cores finish together. Any other file is taken to be hot.
_COLD_CHECKS = {
    *("blame", "bystanders", "clocks", "constants", "copies", "fetches", "findings", "leaks"),
    *("host_arguments", "partial_results", "poison", "printing", "results", "shortfall", "sizes"),
    "usage",
}


@dataclass(frozen=True)
class Part:
    """Its sources compile as one file, which reads the standard headers only once."""

    name: str
    sources: tuple[Path, ...]
    optimization: Sequence[str]


@functools.cache
def _in_folders(*folders: str) -> tuple[Path, ...]:
    return tuple(path for each in folders for path in sorted((RUNTIME_DIR / each).glob("*.cpp")))


def runtime_parts(settings: Settings) -> list[Part]:
    """The slowest comes first."""
    engine = _engine(settings)
    rest = [Part("api", _in_folders("api"), _O1), Part("events", native_sources(), _O1)]
    if settings.purpose == "profile":
        profile = _in_folders("checks", "checks/observed", "checks/profile")
        return [Part("profile", profile, _O2), engine, *rest]
    checks = _in_folders("checks", "checks/observed", "checks/sanitize", "checks/streams")
    hot = tuple(each for each in checks if each.stem not in _COLD_CHECKS)
    cold = tuple(each for each in checks if each.stem in _COLD_CHECKS)
    parts = [Part("checks", hot, engine.optimization), engine, Part("cold", cold, _OG), *rest]
    if settings.purpose == "sanitize":
        parts.append(Part("sanitizing", _in_folders("checks/sanitizing"), _O1))
    return parts


def _engine(settings: Settings) -> Part:
    optimization = _O2 if settings.compiler.is_clang else _GCC_QUICK_O2
    return Part("engine", _in_folders("containers", "engine"), optimization)


def libraries_used_by(files: Iterable[Path]) -> set[str]:
    """The folders of runtime/libraries that these objects and archives need.

    The symbol of each function in a library has `nvcc_plugin_uses_<folder>` in its name. So an
    object carries its own needs, and a program that uses no library waits for none. A library's own
    header does that with an inline namespace, and cuda_runtime.h with NVCC_PLUGIN_IN_LIBRARY.
    """
    return {name.decode() for file in files for name in _USES.findall(file.read_bytes())}


def parts_used_by(files: Iterable[Path]) -> list[Part]:
    folders = {name: _in_folders(f"libraries/{name}") for name in sorted(libraries_used_by(files))}
    return [Part(name, sources, _O2) for name, sources in folders.items() if sources]


def build_part(part: Part, settings: Settings) -> cache.Entry:
    """The entry holds `part.o`."""
    flags = _flags(part, settings)

    def make(folder: Path) -> cache.Made:
        included = [word for source in part.sources[:-1] for word in ("-include", str(source))]
        output = ["-o", str(folder / "part.o")]
        settings.run_compiler([*flags, *included, "-c", str(part.sources[-1]), *output])
        return cache.Made()

    return cache.fetch(_key(part, settings), make)


def is_runtime_built(settings: Settings) -> bool:
    """Only its engine counts, which serves every purpose."""
    return bool(cache.find(_key(_engine(settings), settings)))


def _key(part: Part, settings: Settings) -> list[object]:
    return ["cpu runtime", part.name, settings.compiler.identity, _flags(part, settings)]


def _flags(part: Part, settings: Settings) -> list[str]:
    flags = ["-std=gnu++17", *part.optimization, *settings.platform_flags]
    flags += ["-DNVCC_PLUGIN_BLOCK_CONSTANT=", "-include", "nvcc_plugin/lean_cmath.h"]
    return flags + [f"-I{folder}" for folder in (INCLUDE_DIR, NATIVE_DIR, RUNTIME_DIR)]
