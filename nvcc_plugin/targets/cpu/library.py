"""Builds the runtime that programs link, once, into the cache."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from nvcc_plugin import cache
from nvcc_plugin.targets.cpu.settings import INCLUDE_DIR, Settings
from nvcc_plugin.targets.protocol import NATIVE_DIR, native_sources

RUNTIME_DIR = Path(__file__).parent / "runtime"
_USES = re.compile(rb"nvcc_plugin_uses_([a-z]+)[\0\d]")


@dataclass(frozen=True)
class Part:
    """Its sources compile as one file, which reads the standard headers only once."""

    name: str
    sources: tuple[Path, ...]
    optimization: str


def _in_folders(*folders: str) -> tuple[Path, ...]:
    return tuple(path for each in folders for path in sorted((RUNTIME_DIR / each).glob("*.cpp")))


def runtime_parts(settings: Settings) -> list[Part]:
    """The slowest comes first."""
    is_profile = settings.purpose == "profile"
    folders = ["profile"] if is_profile else ["sanitize", "streams"]
    checks = _in_folders("checks", *(f"checks/{each}" for each in ["observed", *folders]))
    parts = [
        Part("profile" if is_profile else "checks", checks, "-O2"),
        Part("engine", _in_folders("containers", "engine"), "-O2"),
        Part("api", _in_folders("api"), "-O1"),
        Part("events", native_sources(), "-O1"),
    ]
    if settings.purpose == "sanitize":
        parts.append(Part("sanitizing", _in_folders("checks/sanitizing"), "-O1"))
    return parts


def libraries_used_by(files: Iterable[Path]) -> set[str]:
    """The folders of runtime/libraries that these objects and archives need.

    The symbol of each function in a library has `nvcc_plugin_uses_<folder>` in its name. So an
    object carries its own needs, and a program that uses no library waits for none. A library's own
    header does that with an inline namespace, and cuda_runtime.h with NVCC_PLUGIN_IN_LIBRARY.
    """
    return {name.decode() for file in files for name in _USES.findall(file.read_bytes())}


def parts_used_by(files: Iterable[Path]) -> list[Part]:
    folders = {name: _in_folders(f"libraries/{name}") for name in sorted(libraries_used_by(files))}
    return [Part(name, sources, "-O2") for name, sources in folders.items() if sources]


def build_part(part: Part, settings: Settings) -> cache.Entry:
    """The entry holds `part.o`."""
    flags = ["-std=gnu++17", part.optimization, *settings.platform_flags]
    flags.append("-DNVCC_PLUGIN_BLOCK_CONSTANT=")
    flags += [f"-I{folder}" for folder in (INCLUDE_DIR, NATIVE_DIR, RUNTIME_DIR)]

    def make(folder: Path) -> cache.Made:
        included = [word for source in part.sources[:-1] for word in ("-include", str(source))]
        output = ["-o", str(folder / "part.o")]
        settings.run_compiler([*flags, *included, "-c", str(part.sources[-1]), *output])
        return cache.Made()

    return cache.fetch(["cpu runtime", part.name, settings.compiler.identity, flags], make)
