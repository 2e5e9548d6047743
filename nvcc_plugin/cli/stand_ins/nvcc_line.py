"""Reads nvcc's command line."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from nvcc_plugin.build.absent_files import about_colabs_folder
from nvcc_plugin.build.flags import FILE, Flags
from nvcc_plugin.build.indirect_flags import all_flags
from nvcc_plugin.build.nameless import file_with
from nvcc_plugin.cli.stand_ins.build_info import is_object_code
from nvcc_plugin.errors import BuildError, UsageError
from nvcc_plugin.source.project import SOURCE_SUFFIXES
from nvcc_plugin.source.selection import Sources
from nvcc_plugin.toolchain.architecture import ARCHITECTURE_FLAGS

Phase = Literal["question", "translate", "compile", "device link", "archive", "shared", "link"]

# The magics have options of their own that are spelled as some of these.
_SHORT_NAMES = {
    "--compile": "-c",
    "--device-w": "-dw",
    "--verbose": "-v",
    "--version": "-V",
    "--help": "-h",
    "--generate-dependencies": "-M",
    "--generate-nonsystem-dependencies": "-MM",
    "--generate-dependencies-with-compile": "-MD",
    "--generate-nonsystem-dependencies-with-compile": "-MMD",
    "--generate-dependency-targets": "-MP",
    "--list-gpu-code": "-code-ls",
    "--list-gpu-arch": "-arch-ls",
    "--cuda": "-cuda",
    "--optix-ir": "-optix-ir",
}
PREPROCESSING = ("-E", "-M", "-MM")
PHASE_FLAGS: dict[Phase, tuple[str, ...]] = {
    "question": ("-V", "-h", "-code-ls", "-arch-ls"),
    "translate": (*PREPROCESSING, "-ptx", "-cubin", "-fatbin", "-cuda", "-optix-ir", "-dryrun"),
    "compile": ("-c", "-dc", "-dw"),
    "device link": ("-dlink",),
    "archive": ("-lib",),
    "shared": ("-shared",),
    "link": ("-link", "-run"),
}
_BUILT = re.compile(r"\.(o|a|obj|lib|so(\.\d+)*)$")


class NvccLine(NamedTuple):
    sources: Sources
    flags: Flags
    """All the rest, with the objects and libraries."""

    @classmethod
    def read(cls, words: Sequence[str]) -> "NvccLine":
        folder = Path.cwd()
        given = all_flags(words, folder)
        if given.has("-"):
            given = given.without("-").plus(str(file_with(sys.stdin.buffer.read())))
        given = _with_host_flags_lifted(given)
        items = [each._replace(name=_SHORT_NAMES.get(each.name, each.name)) for each in given.items]
        names = given.values(FILE)
        if absent := [name for name in names if not (folder / name).is_file()]:
            where = "" if Path(absent[0]).is_absolute() else f" in {folder}"
            hint = about_colabs_folder(absent[0])
            raise BuildError(f"there is no file {absent[0]}{where}. {hint}".rstrip())
        is_source = (lambda n: not _BUILT.search(n)) if given.has("-x") else _has_source_suffix
        files = [name for name in names if is_source(name)]
        if odd := [name for name in names if name not in files and not _is_built(folder / name)]:
            raise UsageError(
                f"{odd[0]} is no object or library, and a source's name must end in one of "
                f"{' '.join(SOURCE_SUFFIXES)}. To compile it as CUDA, add -x cu."
            )
        rest = (each for each in items if each.name != FILE or each.value not in files)
        return cls(Sources(folder, tuple(map(Path, files))), Flags(tuple(rest)))

    @property
    def phase(self) -> Phase:
        return next((each for each, names in PHASE_FLAGS.items() if self.flags.has(*names)), "link")

    @property
    def words(self) -> list[str]:
        return [*map(str, self.sources.files), *self.flags.words]

    def output(self, default: str) -> Path:
        return Path(self.flags.last("-o") or Path(self.flags.last("-odir") or "", default))

    @property
    def run_arguments(self) -> list[str]:
        return " ".join(self.flags.values("-run-args")).replace(",", " ").split()

    def without_dropped_architectures(self, oldest: int) -> tuple["NvccLine", list[str]]:
        """Also gives the names that were taken out."""
        kept, dropped = [], []
        for flag in self.flags.items:
            named = re.findall(r"(?:sm|compute)_(\d+)", flag.value or "")
            old = [f"sm_{each}" for each in named if int(each) < oldest]
            if flag.name in ARCHITECTURE_FLAGS and old:
                dropped += old
            else:
                kept.append(flag)
        flags = Flags(tuple(kept))
        if dropped and not flags.has("-arch"):  # -code means nothing by itself.
            flags = flags.without("-code")
        return self._replace(flags=flags), list(dict.fromkeys(dropped))


def _with_host_flags_lifted(flags: Flags) -> Flags:
    """Those of the host compiler's that decide which files are made also count as nvcc's own."""
    lifted = ("-shared", "-MD", "-MMD")
    return flags.plus(*(word for word in flags.values("-Xcompiler") if word in lifted))


def _is_built(path: Path) -> bool:
    return is_object_code(path) or bool(_BUILT.search(path.name))


def _has_source_suffix(name: str) -> bool:
    return name.endswith(SOURCE_SUFFIXES)
