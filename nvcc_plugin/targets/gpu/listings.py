"""Makes each listing that `--show` offers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path

from nvcc_plugin.errors import BuildError
from nvcc_plugin.inspection import tools
from nvcc_plugin.results.listing import Listing, ListingKind, Passage
from nvcc_plugin.results.place import Place
from nvcc_plugin.source.project import Project
from nvcc_plugin.targets.gpu import assembly
from nvcc_plugin.targets.gpu.assembly import Origin, Stretch
from nvcc_plugin.targets.gpu.target import GpuTarget
from nvcc_plugin.targets.protocol import BuildRequest
from nvcc_plugin.toolchain.symbols import kernel_names

CompileWith = Callable[[Sequence[str]], Sequence[tuple[Path, str]]]
"""Runs nvcc on each CUDA source with extra flags, and returns each output file and log."""

_CUBIN_FLAGS = ("-cubin", "-Xptxas", "-v")
_RELOCATABLE = (
    "This is relocatable device code: the linker lays out shared memory, and may add the "
    "registers and stack of functions from other files."
)


def ptx(project: Project, compile_with: CompileWith) -> Listing:
    texts = [path.read_text(errors="replace") for path, _ in compile_with(("-ptx", "-lineinfo"))]
    stretches = [stretch for text in texts for stretch in assembly.ptx_stretches(text)]
    return Listing("ptx", assembly.architecture("".join(texts)), (), _passages(stretches, project))


def sass(project: Project, compile_with: CompileWith) -> Listing:
    nvdisasm = tools.require("nvdisasm")
    cubins = compile_with((*_CUBIN_FLAGS, "-lineinfo"))
    stretches = [
        stretch
        for cubin, _ in cubins
        for stretch in assembly.sass_stretches(_disassembled(nvdisasm, cubin))
    ]
    return replace(_resources(cubins), kind="sass", passages=_passages(stretches, project))


def resources(_project: Project, compile_with: CompileWith) -> Listing:
    return _resources(compile_with(_CUBIN_FLAGS))


def listing(kind: ListingKind, target: GpuTarget, request: BuildRequest) -> Listing:
    def compile_with(phase: Sequence[str]) -> list[tuple[Path, str]]:
        return [(each.path, each.log) for each in target.device_code(request, phase)]

    return {"ptx": ptx, "sass": sass, "resources": resources}[kind](request.project, compile_with)


def _resources(cubins: Sequence[tuple[Path, str]]) -> Listing:
    rows = [row for cubin, log in cubins for row in assembly.resources(log, _is_relocatable(cubin))]
    names = kernel_names(row.name for row in rows)
    rows.sort(key=lambda row: names[row.name])
    return Listing(
        "resources",
        assembly.architecture("".join(log for _, log in cubins)),
        tuple(dict.fromkeys(replace(row, name=names[row.name]) for row in rows)),
        notes=(_RELOCATABLE,) if any(row.shared_bytes is None for row in rows) else (),
    )


def _is_relocatable(cubin: Path) -> bool:
    """Whether the ELF header's e_type is ET_REL."""
    with cubin.open("rb") as file:
        return file.read(18)[16:] == b"\x01\x00"


def _disassembled(nvdisasm: Path, cubin: Path) -> str:
    answer = tools.ask(nvdisasm, "--print-code", "--print-line-info-inline", cubin)
    if answer.returncode:
        raise BuildError(
            f"{nvdisasm} could not read nvcc's machine code:\n{answer.stderr.strip()[-500:]}\n"
            "Install the nvdisasm of nvcc's own CUDA version."
        )
    return answer.stdout


def _passages(stretches: Sequence[Stretch], project: Project) -> tuple[Passage, ...]:
    """Code inlined from a library is tied to the user's line that called it."""
    own_files = {(project.folder / path).resolve(): path for path in project.files}

    @cache
    def own_place(origin: Origin) -> Place | None:
        path = own_files.get((project.folder / origin[0]).resolve()) if origin[1] else None
        return Place.at(str(path), origin[1], project.folder) if path else None

    def function_and_place(stretch: Stretch) -> tuple[str, Place | None]:
        return names[stretch.symbol], next(filter(None, map(own_place, stretch.origins)), None)

    names = kernel_names({stretch.symbol for stretch in stretches})
    passages = []
    for (function, place), group in groupby(stretches, function_and_place):
        code = "\n".join(stretch.code for stretch in group)
        where = (place.file, place.line, place.text) if place else ()
        passages.append(Passage(function, code, *where))
    return tuple(passages)
