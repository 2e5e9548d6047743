"""Compiles one source file into an object, through the cache."""

import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from nvcc_plugin import cache, process
from nvcc_plugin.build.dependencies import compiled, read_depfile
from nvcc_plugin.errors import CompilerError
from nvcc_plugin.source.project import Project, holds_nvidia_headers
from nvcc_plugin.targets.cpu import cccl
from nvcc_plugin.targets.cpu.prelude import Prelude, build_prelude, headers_to_precompile
from nvcc_plugin.targets.cpu.rewrite import (
    Location,
    Style,
    device_lines,
    merge_passes,
    rewrite,
    without_main,
)
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.settings import INCLUDE_DIR, Settings
from nvcc_plugin.targets.cpu.twin import ready_for_checks
from nvcc_plugin.targets.cpu.unsupported import stand_in_headers
from nvcc_plugin.targets.protocol import PUBLIC_INCLUDE_DIR, Object
from nvcc_plugin.toolchain.architecture import DEFAULT_CAPABILITY

_OBJECT = "unit.o"
_UNCHECKED = "the checks cannot be built with these flags, so this file's kernels go unchecked"
_MISSING_RETURN = re.compile(r":(\d+):\d+: warning: .*\[-Wreturn-type\]")
_INSTRUMENTED = "-fsanitize=thread"
_ERROR = re.compile(r"^(.+?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)", re.MULTILINE)
_ASKS_FOR_SIDE = re.compile(rb"__CUDA_ARCH__|NV_(?:IF|IF_ELSE|DISPATCH)_TARGET")
_NARROWED_POINTER = re.compile(r"cast from .* loses (?:precision|information)")

# Before version 15, Clang copies a struct by calling the C library, with no callback. CCCL copies
# ranges so, in headers that the rewriter does not see.
_OBSERVE_COPIES = "".join(
    f'\n__asm__(".set {name}, __tsan_{name}");\n' for name in ("memcpy", "memmove", "memset")
)


def compile_object(project: Project, source: Path, settings: Settings, *, force: bool) -> Object:
    settings = replace(settings, cccl=cccl.headers_for(project, source, settings.flags))
    stand_ins = stand_in_headers(project, has_cccl=bool(settings.cccl))

    def compile_in(folder: Path, *, is_twin: bool = False) -> cache.Made:
        scratch = folder / "scratch"
        for name, text in {"unused.h": "", **stand_ins}.items():
            (scratch / "include" / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / "include" / name).write_text(text)
        chosen = replace(settings, purpose="sanitize") if is_twin else settings
        made = _Compilation(project, source, chosen, folder, is_twin).run()
        shutil.rmtree(scratch)
        return made

    def compile_twin(folder: Path) -> bytes | None:
        """None if the checks' own flags clash with the user's, as -fsanitize=address does."""
        try:
            compile_in(folder, is_twin=True)
            return (folder / _OBJECT).read_bytes()
        except CompilerError:
            return None
        finally:
            shutil.rmtree(folder)

    def make(folder: Path) -> cache.Made:
        if not (_is_cuda(source, settings) and settings.makes_plain_elf):
            return compile_in(folder)
        made, twin = process.side_by_side(
            lambda: compile_in(folder),
            lambda: compile_twin(folder / "twin") if settings.purpose == "run" else None,
        )
        (folder / _OBJECT).write_bytes(ready_for_checks((folder / _OBJECT).read_bytes(), twin))
        if twin is None and settings.purpose == "run":
            return made._replace(log=f"{made.log}{source}:1:1: warning: {_UNCHECKED}\n")
        return made

    key = ["cpu object", settings.compiler.identity, settings.cuda_flags, settings.flags.words]
    key += [str(project.folder), str(source), [*map(str, project.include_dirs)], [*stand_ins]]
    entry = cache.fetch(key, make, force=force)
    return Object(source, entry.folder / _OBJECT, entry.digest, entry.log, (), entry.files_read)


def _is_cuda(source: Path, settings: Settings) -> bool:
    return source.suffix.lower() == ".cu" or settings.flags.last("-x") == "cu"


@dataclass(frozen=True)
class _Compilation:
    project: Project
    source: Path
    settings: Settings
    folder: Path
    is_twin: bool

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"

    @property
    def _cache_root(self) -> str:
        return f"{self.folder.parent.parent}/"

    @property
    def system_dirs(self) -> list[str]:
        chosen = self.settings.flags.values("-isystem")
        folders = [each for each in chosen if not holds_nvidia_headers(self.project.folder / each)]
        return [*folders, str(PUBLIC_INCLUDE_DIR)]

    def run(self) -> cache.Made:
        if _is_cuda(self.source, self.settings):
            prelude = self._prelude([_INSTRUMENTED] if self.settings.is_observed else [])
            log, files = self._compile_cuda(prelude), prelude.files_read
        else:
            arguments = [*self.settings.host_flags(self.source), *self._reading_flags("host")]
            log, files = self._compiler([*arguments, "-c", *self._output]), []
        read = [each for depfile in self.scratch.glob("*.d") for each in read_depfile(depfile)]
        files = [*files, *read]
        if self.settings.cccl:
            files = [self.settings.cccl.true_path(each) for each in files]
        files = [each for each in files if not each.startswith(self._cache_root)]
        own_dirs = [str(PUBLIC_INCLUDE_DIR), *self._toolchain_dirs]
        return compiled(log, self.project, self.source, self.settings.flags, files, own_dirs)

    @property
    def _toolchain_dirs(self) -> list[str]:
        installed = [str(self.settings.cccl.installed)] if self.settings.cccl else []
        return [str(INCLUDE_DIR), *installed, *self.settings.compiler.include_dirs]

    @property
    def _uses_cccl(self) -> bool:
        return any(map(cccl.HEADER.fullmatch, self.project.foreign_headers(self.source)))

    def _prelude(self, clang_flags: list[str]) -> Prelude:
        headers = headers_to_precompile(self.project, self.source, self.settings)
        return build_prelude(headers, self.settings, clang_flags)

    @property
    def _output(self) -> list[str]:
        return ["-o", str(self.folder / _OBJECT)]

    def _reading_flags(self, name: str) -> list[str]:
        flags = [f"-I{folder}" for folder in self.project.include_dirs]
        for folder in [str(self.scratch / "include"), *self.system_dirs]:
            flags += ["-isystem", folder]
        for header in self.settings.flags.values("-include"):
            flags += ["-include", header]
        source = f"./{self.source}" if str(self.source).startswith(("-", "@")) else str(self.source)
        return [*flags, "-MD", "-MF", str(self.scratch / f"{name}.d"), source]

    def _compiler(self, arguments: list[str]) -> str:
        return self.settings.run_compiler(arguments, self.project.folder).stderr

    def _preprocess(self, prelude: Prelude, name: str, macros: list[str]) -> tuple[str, str]:
        """The text, and the warnings."""
        # Defined after the prelude, a user's macro such as `-DT=float` cannot break it.
        definitions, output = self.scratch / f"{name}.h", self.scratch / f"{name}.ii"
        words = [*self.settings.macros(for_system=False), *macros]
        definitions.write_text("".join(map(_directive, words)), errors="surrogateescape")
        flags = [
            *self.settings.cuda_flags,
            *prelude.preprocessor_flags,
            "-include",
            str(definitions),
        ]
        log = self._compiler(
            [*flags, "-E", "-x", "c++", *self._reading_flags(name), "-o", str(output)]
        )
        return prelude.without_its_text(output.read_text("utf-8", "surrogateescape")), log

    def _mentions_architecture(self) -> bool:
        toolchain = (self._cache_root, *self._toolchain_dirs)
        files = [
            each for each in read_depfile(self.scratch / "host.d") if not each.startswith(toolchain)
        ]
        paths = {self.project.folder / each for each in (str(self.source), *files)}
        return any(_ASKS_FOR_SIDE.search(path.read_bytes()) for path in paths)

    def _compile_cuda(self, prelude: Prelude) -> str:
        text, log = self._preprocess(prelude, "host", [])
        if self._mentions_architecture():
            macro = f"-D__CUDA_ARCH__={self.settings.capability * 10}"
            text, conflicts = merge_passes(text, self._preprocess(prelude, "device", [macro])[0])
            log += "".join(
                f"{place.file[1:-1]}:{place.line}:1: warning: on the CPU, host code too sees the "
                "declarations that __CUDA_ARCH__ selects here\n"
                for place in conflicts
            )
        if self.is_twin and not self._uses_cccl:  # Its algorithms are kernels that `main` makes.
            text = without_main(text)
        if self.settings.capability != DEFAULT_CAPABILITY:
            call = f"{ENGINE}set_architecture({self.settings.capability})"
            text += f"\n[[maybe_unused]] static const bool __nvcc_plugin_architecture = {call};\n"
        if self.settings.is_observed and (self.settings.compiler.is_clang or self._uses_cccl):
            text += "" if self.settings.is_apple else _OBSERVE_COPIES
        style = self._style(text)
        allowances: list[str] = []
        try:
            warnings = self._compile_rewritten(text, style, prelude, allowances)
        except CompilerError as error:
            if not _only_narrows_pointers_on_device(str(error), text):
                raise
            # These forgive other mistakes too, of which there are now known to be none.
            allowances = ["-fms-extensions" if self.settings.compiler.is_clang else "-fpermissive"]
            warnings = self._compile_rewritten(text, style, prelude, allowances)
        # A GPU carries on when a function ends without returning a value. Optimised code does not.
        if lines := frozenset(map(int, _MISSING_RETURN.findall(warnings))):
            careful = replace(style, unoptimized_lines=lines)
            if rewrite(text, careful) != rewrite(text, style):
                self._compile_rewritten(text, careful, prelude, allowances)
        return log + warnings

    def _style(self, text: str) -> Style:
        settings = self.settings
        unoptimized = (
            "[[clang::optnone]]" if settings.compiler.is_clang else '[[gnu::optimize("O0")]]'
        )
        # Vector intrinsics that were declared with the optimiser on do not compile with it off.
        keeps_level = settings.optimizes_host_code or "intrin.h" in text or "arm_neon.h" in text
        unrolls = not (settings.is_observed or settings.compiler.is_clang)  # Clang does so unasked.
        host_attribute = "" if keeps_level else unoptimized
        return Style(
            settings.is_observed, host_attribute, unoptimized, unrolls=unrolls, is_twin=self.is_twin
        )

    def _compile_rewritten(
        self, text: str, style: Style, prelude: Prelude, allowances: list[str]
    ) -> str:
        rewritten = rewrite(text, style)
        path = self.scratch / "rewritten.ii"
        path.write_text(rewritten.text, "utf-8", "surrogateescape")
        flags = [*self.settings.cuda_flags, *allowances, "-pipe"]
        if self.settings.is_observed or rewritten.needs_lockstep:
            flags += self.settings.instrumenting_flags
        if self.settings.compiler.is_clang:
            flags += ["-Qunused-arguments", "-Wno-parentheses-equality", "-Wno-unused-value"]
            if language := [each for each in flags if each in (_INSTRUMENTED, *allowances)]:
                prelude = self._prelude(language)
        return self._compiler([*flags, *prelude.compiler_flags, "-c", str(path), *self._output])


def _only_narrows_pointers_on_device(log: str, preprocessed: str) -> bool:
    """nvcc allows `(int)pointer` in device code, and leaves host code to the host's compiler."""
    errors = _ERROR.findall(log)
    if not errors or not all(_NARROWED_POINTER.match(message) for _, _, message in errors):
        return False
    places = {Location(f'"{file}"', int(line)) for file, line, _ in errors}
    return places <= device_lines(preprocessed)


def _directive(flag: str) -> str:
    name, equals, value = flag[2:].partition("=")
    return (
        f"#undef {name}\n"
        if flag.startswith("-U")
        else f"#define {name} {value if equals else 1}\n"
    )
