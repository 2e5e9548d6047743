"""Compiles one source file into an object, through the cache."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from nvcc_plugin import cache, process
from nvcc_plugin.build.dependencies import compiled, read_depfile
from nvcc_plugin.errors import CompilerError
from nvcc_plugin.files import digest_of
from nvcc_plugin.process.job import core_count
from nvcc_plugin.results.place import Place
from nvcc_plugin.source.project import Project
from nvcc_plugin.targets.cpu import cccl
from nvcc_plugin.targets.cpu.cuda_compile import compile_cuda, prelude_for
from nvcc_plugin.targets.cpu.prelude import Prelude, headers_to_precompile, plain_prelude
from nvcc_plugin.targets.cpu.preprocessing import preprocess
from nvcc_plugin.targets.cpu.review import Review, review
from nvcc_plugin.targets.cpu.runtime_parts import is_runtime_built
from nvcc_plugin.targets.cpu.settings import Settings
from nvcc_plugin.targets.cpu.twin import ready_for_checks
from nvcc_plugin.targets.cpu.unit import OBJECT, Unit, is_cuda
from nvcc_plugin.targets.cpu.unsupported import shim_headers
from nvcc_plugin.targets.protocol import PUBLIC_INCLUDE_DIR, Object

_UNCHECKED = "the checks cannot be built with these flags, so this file's kernels go unchecked"
_REVIEW = "review.json"
_FEW_CORES = 2


def compile_object(
    project: Project, source: Path, settings: Settings, *, force: bool, is_judged: bool = False
) -> Object:
    """`is_judged` leaves it to nvcc to say which side may call what."""
    settings = replace(settings, cccl=cccl.headers_for(project, source, settings.flags))
    shims = shim_headers(project, has_cccl=bool(settings.cccl))

    def compile_in(folder: Path, *, is_twin: bool = False) -> cache.Made:
        scratch = folder / "scratch"
        (scratch / "include").mkdir(parents=True)
        for name, text in shims.items():
            (scratch / "include" / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / "include" / name).write_text(text)
        chosen = replace(settings, purpose="sanitize") if is_twin else settings
        made = _compile(Unit(project, source, chosen, folder, is_twin))
        shutil.rmtree(scratch)
        return made

    def compile_twin(folder: Path) -> bytes | None:
        """None if the checks' own flags clash with the user's, as -fsanitize=address does."""
        try:
            compile_in(folder, is_twin=True)
            return (folder / OBJECT).read_bytes()
        except CompilerError:
            return None
        finally:
            shutil.rmtree(folder)

    def make(folder: Path) -> cache.Made:
        if not (is_cuda(source, settings) and settings.makes_plain_elf):
            return compile_in(folder)
        made, twin = process.side_by_side(
            lambda: compile_in(folder),
            lambda: compile_twin(folder / "twin") if settings.has_twin else None,
        )
        image, is_profile = (folder / OBJECT).read_bytes(), settings.purpose == "profile"
        (folder / OBJECT).write_bytes(ready_for_checks(image, twin, is_for_profile=is_profile))
        if twin is None and settings.has_twin:
            return made._replace(log=f"{made.log}{source}:1:1: warning: {_UNCHECKED}\n")
        return made

    key = ["cpu object", settings.compiler.identity, settings.cuda_flags, settings.flags.words]
    key += [str(project.folder), str(source), [*map(str, project.include_dirs)], [*shims]]
    text = settings.texts.get(source, project.files[source].text)
    key += [digest_of(text.encode(errors="surrogateescape")), str(settings.has_twin)]
    entry = cache.fetch(key, make, force=force)
    kept = entry.folder / _REVIEW
    errors, remarks = json.loads(kept.read_bytes()) if kept.exists() else ("", [])
    if errors and not is_judged:
        raise CompilerError(errors)
    notices = tuple(
        _notice(Place.at(file, n, project.folder), text) for file, n, text, _ in remarks
    )
    return Object(source, entry.folder / OBJECT, entry.digest, entry.log, notices, entry.files_read)


def _notice(place: Place, text: str) -> str:
    return f"At {place}: {text}\n{place.line:>6} | {place.text.strip()}"


def _prelude(unit: Unit) -> Prelude:
    """While the runtime's build fills every core, precompiling is left to the next program."""
    settings = unit.settings
    is_small = len(unit.project.sources) == 1 and not settings.cccl
    can_wait = is_small and not settings.compiler.is_clang and core_count() <= _FEW_CORES
    if not can_wait or is_runtime_built(settings):
        return prelude_for(unit)
    headers = headers_to_precompile(unit.project, unit.source, settings)
    return plain_prelude(headers, unit.preprocessed_file("host"))


def _compile(unit: Unit) -> cache.Made:
    settings = unit.settings
    files: list[str] = []
    if is_cuda(unit.source, settings):
        prelude = _prelude(unit)
        preprocessed = preprocess(unit, prelude)
        log, found = process.side_by_side(
            lambda: compile_cuda(unit, preprocessed.text, prelude),
            lambda: Review() if unit.is_twin else review(unit, preprocessed, prelude),
        )
        log = preprocessed.warnings + log + found.warnings
        if found.errors or found.notes:
            (unit.folder / _REVIEW).write_text(json.dumps([found.errors, found.notes]))
        files += prelude.files_read
    else:
        flags = [*settings.host_flags(unit.source), *unit.reading_flags("host")]
        log = unit.run_compiler([*flags, "-c", *unit.output_flags])
    files += [each for depfile in unit.scratch.glob("*.d") for each in read_depfile(depfile)]
    if settings.cccl:
        files = [settings.cccl.true_path(each) for each in files]
    cache_root = unit.cache_root
    files = [each for each in dict.fromkeys(files) if not each.startswith(cache_root)]
    own_dirs = [str(PUBLIC_INCLUDE_DIR), *unit.toolchain_dirs]
    return compiled(log, unit.project, unit.source, settings.flags, files, own_dirs)
