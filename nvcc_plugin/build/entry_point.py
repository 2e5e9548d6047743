"""Decides which of several source files make up one program."""

from collections.abc import Callable, Sequence
from pathlib import Path

from nvcc_plugin.build.conditionals import contents_of
from nvcc_plugin.build.indirect_flags import all_flags
from nvcc_plugin.source.project import scan
from nvcc_plugin.source.selection import Sources


def with_one_main(
    candidates: Sources,
    compiler_args: Sequence[str],
    choose: Callable[[Sequence[Path]], Path] | None,
) -> Sources:
    """Leaves out the other files with a `main`, and the sources that another one includes.

    `choose` is asked if there are several. Without it, the first candidate is the entry point.
    """
    flags = all_flags(compiler_args, candidates.folder)
    folders = [*map(Path, flags.values("-I")), *candidates.include_dirs]
    project = scan(candidates.folder, dict.fromkeys(candidates.files), folders)
    if len(project.sources) == 1:
        return candidates._replace(files=project.sources)
    contents = {source: contents_of(project, source, flags) for source in project.sources}

    def not_included(sources: Sequence[Path]) -> list[Path]:
        return [each for each in sources if not any(each in contents[o].sources for o in sources)]

    mains = [source for source in project.sources if contents[source].has_main]
    # With no main at all, the linker has the last word: a macro or a library may supply one.
    chosen = not_included(mains) if choose else project.sources[:1]
    if choose and len(chosen) > 1:
        chosen = [choose(chosen)]
    kept = dict.fromkeys([*chosen, *(each for each in project.sources if each not in mains)])
    return candidates._replace(files=tuple(dict.fromkeys([*chosen, *not_included(list(kept))])))
