"""Builds a module's source: once with all that it defines, and once for each template instance."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.build.nameless import file_with
from nvcc_plugin.cache import eviction
from nvcc_plugin.cache.location import beside_the_builds
from nvcc_plugin.console import Console
from nvcc_plugin.errors import BuildError, UsageError
from nvcc_plugin.files import read_text, write_atomically
from nvcc_plugin.kernels.declarations import Declared, find_declared
from nvcc_plugin.kernels.glue import NATIVE_DIR, glue_source, without_echoes
from nvcc_plugin.kernels.signature import POINTER_BYTES, Parameter, Type, read_types
from nvcc_plugin.options import BuildOptions, RunOptions
from nvcc_plugin.results.place import CELLS_FOLDER, is_cell
from nvcc_plugin.running import programs
from nvcc_plugin.source.project import Project
from nvcc_plugin.source.selection import Sources
from nvcc_plugin.source.slots import in_a_slot
from nvcc_plugin.targets import building
from nvcc_plugin.targets.placement import choose_target, cpu_target, judging_device_code_only
from nvcc_plugin.targets.protocol import Builder, BuildRequest, Target

Entries = tuple[Declared, ...]


@dataclass(frozen=True, eq=False)
class Image:
    """What one build holds. The variables come first, so each has one number in every image."""

    entries: Entries
    types: dict[int, list[Type]]
    first_built: Path
    """A server on the CPU target. For a GPU, the first one's cubin or else a library."""

    @cached_property
    def variables(self) -> dict[int, Type]:
        """Those that can change."""
        found = ((n, self.types[n][0]) for n, e in enumerate(self.entries) if e.kind == "variable")
        return {number: type_ for number, type_ in found if type_.size and not type_.is_const}

    def function(self, number: int) -> "BuiltFunction":
        declared, (result, *types) = self.entries[number], self.types[number]
        names, texts = declared.parameter_names, declared.parameter_texts
        if len(names) != len(types):  # A pack, or a variadic function.
            names = texts = ("",) * len(types)
        names = tuple(name or f"argument_{place + 1}" for place, name in enumerate(names))
        parameters = (
            Parameter(name, text or name, type_)
            for name, text, type_ in zip(names, texts, types, strict=True)
        )
        return BuiltFunction(self, number, declared, tuple(parameters), result)


class BuiltFunction(NamedTuple):
    """A kernel or a host function."""

    image: Image
    number: int
    declared: Declared
    parameters: tuple[Parameter, ...]
    result: Type

    @property
    def parameter_names(self) -> list[str]:
        return [each.name for each in self.parameters]

    @property
    def result_bytes(self) -> int:
        return POINTER_BYTES if self.result.is_pointer else self.result.size

    def __str__(self) -> str:
        return str(self.declared)


@dataclass(frozen=True)
class Recipe:
    """All that is needed to build the module again, for another purpose or instance."""

    request: BuildRequest
    options: BuildOptions
    target: Target
    declared: Sequence[Declared] = field(repr=False)

    @classmethod
    def of(cls, sources: Sources, options: BuildOptions, console: Console) -> "Recipe":
        request = building.prepare(sources, options, console)
        console.working_on("Looking for a GPU")
        return cls(request, options, choose_target(options), find_declared(request))

    @property
    def project(self) -> Project:
        return self.request.project

    @property
    def launches_kernels(self) -> bool:
        """Whether Python may, which on a GPU needs only a cubin."""
        return True

    @property
    def first_functions(self) -> Entries:
        return self.of_kind("kernel", "function")

    def objects(self, builder: Builder) -> list[str]:
        """To link into whatever has the host's code."""
        return []

    def of_kind(self, *kinds: str) -> Entries:
        return tuple(each for each in self.declared if each.kind in kinds)

    def image(self, functions: Entries, build: "BuildImage", console: Console) -> Image:
        entries = self.of_kind("variable") + functions
        console.working_on("Compiling")
        built = build(self, entries, console)
        types = read_types(built.read_bytes())
        if set(types) != set(range(len(entries))):
            raise BuildError(
                "With these flags the compiler leaves out the description of the kernels' "
                "parameters. Drop any flag for link-time optimisation or for removing sections."
            )
        return Image(entries, types, built)

    def server(self, entries: Entries, console: Console) -> Path:
        """A program that makes calls: see native/server.cpp."""
        target = judging_device_code_only(self.target)
        with eviction.in_use():
            return self.build(entries, target, console, self._server_flags(target))

    @contextmanager
    def programs(self, entries: Entries, run: RunOptions) -> Iterator[programs.Programs]:
        """Servers for the tools that `run` asks for. Reports name only the user's own lines."""
        target = cpu_target() if run.trace else self.target
        with eviction.in_use():
            flags = (*self.options.compiler_args, *self._server_flags(target))
            options = replace(self.options, target=target.name, compiler_args=flags, force=False)
            with programs.built(self._sources(entries), options, run, Console()) as built:
                yield built._replace(project=self.project)

    def _server_flags(self, builder: Builder) -> tuple[str, ...]:
        return (
            self.native_object("server.cpp", builder),
            *self.objects(builder),
            "-Xlinker",
            "--wrap=main",
        )

    def native_object(self, name: str, builder: Builder) -> str:
        """Built apart from the user's flags, so their macros neither break it nor rebuild it."""
        sources = Sources(NATIVE_DIR, (NATIVE_DIR / name,))
        request = building.request_for(sources, self.request.flags.only("-ccbin").plus("-O2"))
        with building.explained(request.project):
            return str(builder.compile(request)[0].path)

    def build(
        self, entries: Entries, builder: Builder, console: Console, flags: Sequence[str] = ()
    ) -> Path:
        sources = self._sources(entries)
        with in_a_slot(sources.files[0], beside_the_builds("modules") / CELLS_FOLDER) as glue:
            request = building.request_for(
                sources._replace(files=(glue, *sources.files[1:])), self.request.flags.plus(*flags)
            )
            request = request._replace(force=self.request.force, plain=self.request.plain)
            try:
                return building.build_program(builder, request, console)
            except BuildError as error:
                raise BuildError(without_echoes(str(error))) from None

    def _sources(self, entries: Entries) -> Sources:
        project = self.project
        _require_unchanged(project)
        text, others = self._glue(entries)
        glue = file_with(text.encode(errors="surrogateescape"))
        return Sources(project.folder, (glue, *others), (*project.include_dirs, Path(), NATIVE_DIR))

    def _glue(self, entries: Entries) -> tuple[str, Sequence[Path]]:
        """Also the CUDA files that it does not include."""
        return glue_source(self.project, entries, self.of_kind("field")), ()


BuildImage = Callable[[Recipe, Entries, Console], Path]
"""A back end's way to build an image."""


def _require_unchanged(project: Project) -> None:
    """Otherwise one module would hold kernels from two versions of its source."""
    for file in project.files.values():
        path = project.folder / file.path
        if is_cell(path) and not path.exists():
            write_atomically(path, file.text.encode(errors="surrogateescape"))
        if not path.exists() or read_text(path) != file.text:
            raise UsageError(
                f"{file.path} has changed since this module was made, and this call needs to build "
                "more of it. Make the module again."
            )
