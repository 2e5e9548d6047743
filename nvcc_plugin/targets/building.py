"""Reads sources and options into a request, has a target build it, and shows what was said."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nvcc_plugin.build import shadows
from nvcc_plugin.build.flags import FILE, Flags
from nvcc_plugin.build.host_libraries import with_host_libraries
from nvcc_plugin.build.indirect_flags import all_flags
from nvcc_plugin.console import Console
from nvcc_plugin.errors import BuildError, CompilerError, UsageError
from nvcc_plugin.options import BuildOptions
from nvcc_plugin.source.project import SOURCE_SUFFIXES, Project, scan
from nvcc_plugin.source.selection import Sources
from nvcc_plugin.targets.protocol import Builder, BuildRequest, Built
from nvcc_plugin.toolchain.architecture import ARCHITECTURE_FLAGS
from nvcc_plugin.vocabulary import worded

_NAME_OUTPUTS = ("-o", "-odir", "-keep", "-keep-dir", "-save-temps")
_MAKE_NO_PROGRAM = ("-E", "-ptx", "-cubin", "-fatbin", "-shared", "-lib", "-dlink", "-dryrun", "-c")


def prepare(sources: Sources, options: BuildOptions, console: Console) -> BuildRequest:
    flags = _flags_for_a_program(all_flags(options.compiler_args, sources.folder), console)
    if options.arch:
        flags = flags.without(*ARCHITECTURE_FLAGS).plus(f"-arch={options.arch}")
    request = request_for(sources, flags)
    if sources.saved_in:
        hidden = shadows.hidden_by_saved_files(request.project, sources.saved_in)
        for notice in dict.fromkeys(hidden):
            console.warn(notice)
    return request._replace(force=options.force, plain=options.plain)


def request_for(sources: Sources, flags: Flags) -> BuildRequest:
    """Reads the sources, those among the flags too, and adds what they need to the flags."""
    if not all(re.match(r"[A-Za-z_]", macro) for macro in flags.values("-D")):
        raise UsageError(
            f"{' '.join(flags.only('-D').words)}: nvcc splits a flag's value at commas, and each "
            "part must name a macro. To keep a comma, write it as in '-DLIST=1\\,2'."
        )
    extra = [Path(name) for name in flags.values(FILE) if name.endswith(SOURCE_SUFFIXES)]
    flags = Flags(tuple(f for f in flags.items if f.name != FILE or Path(f.words[0]) not in extra))
    include_dirs = [*map(Path, flags.values("-I")), *sources.include_dirs]
    project = scan(sources.folder, dict.fromkeys([*sources.files, *extra]), include_dirs)
    shadows.refuse_unreadable(project)
    return BuildRequest(project, with_host_libraries(flags, project))


def build(
    builder: Builder,
    request: BuildRequest,
    console: Console,
    *,
    links: bool = True,
    keep: Callable[[Path], None] | None = None,
) -> Built:
    """`keep` is given nvcc's program, or the CPU's where nvcc built none."""
    with explained(request.project):
        built = builder.build(request, links=links)
    if keep and (program := built.for_a_gpu or built.binary):
        keep(program)
    show_warnings(built.log, request, console)
    if built.refusal:
        raise built.refusal
    for notice in dict.fromkeys(built.notices):
        console.warn(f"Note: {notice}")
    for remark in built.remarks:
        console.note(remark)
    return built


def build_program(
    builder: Builder,
    request: BuildRequest,
    console: Console,
    keep: Callable[[Path], None] | None = None,
) -> Path:
    binary = build(builder, request, console, keep=keep).binary
    assert binary
    return binary


@contextmanager
def explained(project: Project) -> Iterator[None]:
    try:
        yield
    except CompilerError as error:
        from nvcc_plugin.build.explanation import explain  # Slow to import, and rarely needed.

        raise BuildError(explain(str(error), project)) from None


def _flags_for_a_program(flags: Flags, console: Console) -> Flags:
    if refused := flags.only(*_MAKE_NO_PROGRAM).words:
        raise UsageError(
            worded(
                "With $flag the compiler makes no program to run. "
                "Drop it; to read the GPU's code, use $show ptx or $show sass.",
                flag=refused[0],
            )
        )
    if ignored := flags.only(*_NAME_OUTPUTS).words:
        notice = "Note: $flags was ignored, as builds go to the cache.$keep_program"
        console.warn(worded(notice, flags=" ".join(ignored)))
    flags = flags.without(*_NAME_OUTPUTS, "-run", "-link")
    return flags.without("-dc").plus("-rdc=true") if flags.has("-dc") else flags


def show_warnings(log: str, request: BuildRequest, console: Console) -> None:
    if log:
        from nvcc_plugin.build import diagnostics  # Slow to import, and most builds say nothing.

        if warnings := diagnostics.render(log, request.project.folder):
            console.warn(warnings)
