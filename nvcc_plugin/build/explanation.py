"""Words a failed build: the compiler's errors, their likely cause and the cure."""

import re
from collections.abc import Iterator
from pathlib import Path

from nvcc_plugin.build import diagnostics, shadows
from nvcc_plugin.build.diagnostics import Diagnostic
from nvcc_plugin.build.hints import absent_headers, hints_for, lacks_main
from nvcc_plugin.build.slips import find_slip
from nvcc_plugin.results.place import Place, source_name
from nvcc_plugin.source.project import Project
from nvcc_plugin.source.typography import first_oddity_in_code
from nvcc_plugin.vocabulary import worded


def explain(log: str, project: Project) -> str:
    if lacks_main(log):
        names = ", ".join(map(source_name, project.sources)) or "what was linked"
        message = "There is no main function in $names, so there is nothing to run.\n$add_main"
        other_way = "$call_kernels" if project.mentions("__global__") else ""
        return worded(message + other_way, names=names)
    pasted = list(_pasted_characters(project))
    if not pasted and (slip := slip_behind(log, project)):
        return f"The build failed.\n{slip}"  # The compiler's own errors follow from it.
    lines = ["The build failed.", *pasted]
    if re.search(r"^/usr/\S+ .*error", log, re.MULTILINE):
        lines += shadows.hidden_system_headers(project)
    lines.append(diagnostics.render(log, project.folder) or "The compiler gave no reason.")
    return "\n".join([*lines, *(f"Hint: {hint}" for hint in hints_for(log, project))])


def slip_behind(log: str, project: Project) -> Diagnostic | None:
    """A missing `;` or brace, or a misspelt launch, in the file of the first error."""
    said = [each for each in diagnostics.parse(log, project.folder) if each.place]
    # nvcc gives an error at the end of a file no line, and its note on the open brace one.
    first = next((e for e in said if e.severity == "error" or "to match" in e.message), None)
    if not first or not first.place or absent_headers(log):
        return None
    name, line = first.place.file, first.place.line
    file = project.files.get(Path(name))
    slip = file and find_slip(file.text, line, first.message, first.from_caret)
    if not slip:
        return None
    return Diagnostic("error", slip.message, Place.at(name, slip.line, project.folder))


def _pasted_characters(project: Project) -> Iterator[str]:
    """Sought only after a failure, since `#if 0` and `#pragma` may hold any text."""
    for file in project.files.values():
        if oddity := first_oddity_in_code(file.text):
            yield f"{Place(str(file.path), oddity.line)}: {oddity.advice}"
