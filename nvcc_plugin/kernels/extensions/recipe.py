"""Builds source that includes PyTorch's headers, with ours in their place."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Self

from nvcc_plugin import process
from nvcc_plugin.build.flags import Flags, flag_for_each, path_flag
from nvcc_plugin.cache.location import beside_the_builds
from nvcc_plugin.files import write_atomically
from nvcc_plugin.kernels.declarations import (
    PYTORCHS_HEADER,
    Declared,
    find_declared,
    pytorchs_headers,
)
from nvcc_plugin.kernels.extensions.wire import pytorch
from nvcc_plugin.kernels.glue import glue_source, leading_includes, pretended_file
from nvcc_plugin.kernels.images import Entries, Recipe
from nvcc_plugin.source.selection import Sources
from nvcc_plugin.targets import building
from nvcc_plugin.targets.protocol import Builder, BuildRequest

CALL = Declared("function", "nvcc_plugin_torch_call")
FETCH = Declared("function", "nvcc_plugin_torch_fetch")

_NATIVE_DIR = Path(__file__).parent / "native"
_INCLUDE_DIR = Path(__file__).parent / "include"
_HEADER = "nvcc_plugin_torch.h"
_WITH_HALVES = "-DNVCC_PLUGIN_TORCH_HALVES"
_ON_MENTION = {
    _WITH_HALVES: re.compile(r"(?i)half|b?float16|fp16|bf16|kF16"),
    "-DNVCC_PLUGIN_TORCH_DRIVER": re.compile(r"^(CUDA_(VERSION|SUCCESS)$|CU[a-z_]|cuuint)"),
    "-DNVCC_PLUGIN_TORCH_LIBRARY": re.compile(
        r"^(atomic|chrono|complex|deque|function|setw|setprecision|(unordered_)?(map|set)|mutex"
        r"|call_once|variant)$"
    ),
}


@dataclass(frozen=True)
class ExtensionRecipe(Recipe):
    """As a module, its sources are compiled as one, and its functions of tensors are bound."""

    host_flags: Flags | None = None
    """If given, it is built as PyTorch would: each file apart, and C++ files with these flags."""
    implies: bool = False
    """Whether each source begins with PyTorch's header, unasked."""

    @classmethod
    def after(
        cls, plain: Recipe, host_flags: Flags | None = None, *, implies: bool = False
    ) -> Self:
        for name in pytorchs_headers(plain.project):
            if not (path := _forwarding_headers() / name).exists():
                write_atomically(path, f"#include <{_HEADER}>\n".encode())
        names = {name for file in plain.project.files.values() for name in file.survey.names}
        ours = [*_header_flags(), *_defines_for(names)]
        request = plain.request._replace(flags=_with(plain.request.flags, ours))
        options = replace(plain.options, compiler_args=tuple(request.flags.words))
        host_flags = None if host_flags is None else _with(host_flags, ours)
        if host_flags is not None and implies:
            host_flags = host_flags.plus(*path_flag("-include", _INCLUDE_DIR / _HEADER))
        return cls(request, options, plain.target, plain.declared, host_flags, implies)

    @cached_property
    def _variables(self) -> Entries:
        """Those of the first CUDA file, which is the one that the glue includes."""
        project = self.project._replace(sources=self._files(are_cuda=True)[:1])
        declared = find_declared(self.request._replace(project=project))
        return tuple(each for each in declared if each.kind == "variable")

    @property
    def launches_kernels(self) -> bool:
        return self.host_flags is None

    @property
    def first_functions(self) -> Entries:
        return (*super().first_functions, CALL, FETCH)

    def of_kind(self, *kinds: str) -> Entries:
        if self.launches_kernels:
            return super().of_kind(*kinds)
        return self._variables if "variable" in kinds else ()

    def objects(self, builder: Builder) -> list[str]:
        suffixes = (".cpp",) if getattr(builder, "name", "gpu") == "cpu" else (".cpp", ".cu")
        ours = sorted(each for each in _NATIVE_DIR.iterdir() if each.suffix in suffixes)
        flags = self.request.flags.only("-ccbin").plus("-O2", "-std=c++17", _WITH_HALVES)
        sources = Sources(_NATIVE_DIR, tuple(ours))
        requests = [building.request_for(sources, flags.plus(*_header_flags()))]
        if self.host_flags is not None and (files := self._files(are_cuda=False)):
            sources = Sources(self.project.folder, files, self.project.include_dirs)
            requests.append(building.request_for(sources, self.host_flags))
        compiled = process.parallel(partial(_compiled, builder), requests)
        return [each for paths in compiled for each in paths]

    def _glue(self, entries: Entries) -> tuple[str, Sequence[Path]]:
        project = self.project
        others: Sequence[Path] = ()
        if not self.launches_kernels:
            files = self._files(are_cuda=True)
            project, others = project._replace(sources=files[:1]), files[1:]
        added = ["#include <nvcc_plugin_torch/entries.h>", *self._bindings()]
        text = glue_source(project, entries, self.of_kind("field"), added)
        leading = leading_includes(project.files[project.sources[0]])
        leads = self.implies or any(map(PYTORCHS_HEADER.fullmatch, leading))
        return _implied_includes() * leads + text, others

    def _files(self, *, are_cuda: bool) -> tuple[Path, ...]:
        return tuple(each for each in self.project.sources if (each.suffix == ".cu") == are_cuda)

    def _bindings(self) -> Iterator[str]:
        for number, each in enumerate(self.of_kind("of tensors")):
            pointer = f"nvcc_plugin_bound_{number}"
            typed = f"(*{pointer})({', '.join(each.parameter_texts)})"
            yield pretended_file(each.name)
            yield "".join(f"namespace {name} {{ " for name in each.namespaces)
            yield f"constexpr auto {typed if each.is_overloaded else pointer} = &::{each.name};"
            yield f'PYBIND11_MODULE(, module) {{ module.def("{each.name}", {pointer}); }}'
            yield "}" * len(each.namespaces)


def _compiled(builder: Builder, request: BuildRequest) -> list[str]:
    with building.explained(request.project):
        return [str(each.path) for each in builder.compile(request)]


def _with(flags: Flags, ours: Sequence[str]) -> Flags:
    standard = flags.last("-std") or ""
    flags = flags if standard[-2:-1] == "2" else flags.without("-std").plus("-std=c++17")
    return flags.without("-expt-relaxed-constexpr").plus("--expt-relaxed-constexpr", *ours)


def _defines_for(names: set[str]) -> Iterator[str]:
    """An `#if` reads a macro that is lacking as 0, and would take another branch in silence."""
    yield from (flag for flag, name in _ON_MENTION.items() if any(map(name.search, names)))
    for place, part in enumerate(("MAJOR", "MINOR", "PATCH")):
        if (macro := f"TORCH_VERSION_{part}") in names:
            yield f"-D{macro}={re.findall(r'[0-9]+', pytorch().__version__)[place]}"


def _forwarding_headers() -> Path:
    """Any header of PyTorch's may be included. Only a name that is used and lacking is refused."""
    return beside_the_builds("modules") / "pytorch"


def _header_flags() -> list[str]:
    return flag_for_each("-isystem", [_forwarding_headers(), _INCLUDE_DIR])


@cache
def _implied_includes() -> str:
    """At the very start of a source, the standard headers can be precompiled."""
    lines = re.findall(r"(?m)^#include <\w+>\n", (_INCLUDE_DIR / _HEADER).read_text())
    return "".join([*lines, f"#include <{_HEADER}>\n"])
