"""The body of `%%cuda_run`: code to build with the saved files, or filler that is ignored."""

import re
from pathlib import Path

from nvcc_plugin.errors import UsageError
from nvcc_plugin.files import read_text
from nvcc_plugin.source.project import scan
from nvcc_plugin.source.selection import Sources
from nvcc_plugin.source.survey import defined_functions
from nvcc_plugin.source.tokens import tokenize

_DIRECTIVE = re.compile(r"""(?m)^\s*#(?:\s*include\s*["<]|define \w|pragma \w)""")
_DECLARING = {
    *("__global__", "__device__", "__constant__", "__managed__", "const", "constexpr", "extern"),
    *("int", "float", "double", "char", "bool", "unsigned", "void", "typedef", "size_t", "auto"),
}
_PYTHON_COMMENT = re.compile(r"(?m)^\s*#.*")


def is_code(body: str) -> bool:
    """The original tool needed a body, so its notebooks have one such as `# run`."""
    words = [each.text for each in tokenize(_PYTHON_COMMENT.sub("", body)) if each.is_code]
    has_a_definition = "{" in words or (";" in words and not _DECLARING.isdisjoint(words))
    uncommented = "".join(each.text for each in tokenize(body) if each.kind != "comment")
    return has_a_definition or bool(_DIRECTIVE.search(uncommented))


def with_body(sources: Sources, cell: Path) -> Sources:
    """For a body with no `main`. It is refused where the program might not use it."""
    functions = defined_functions(read_text(cell))
    if not functions:
        raise UsageError(
            "The body of %%cuda_run is built as a file of its own, and this one defines no "
            "function, so it would have no effect. Put these lines in a saved file or a header "
            "(%%cuda --name FILE), or give a macro as a flag: %cuda_run -DN=4."
        )
    for file in scan(sources.folder, sources.files, sources.include_dirs).files.values():
        if twice := functions & defined_functions(file.text):
            raise UsageError(
                f"`{min(twice)}` is defined both in this cell and in {file.path}, whose version "
                "might be the one that runs. Change it there, by running its %%cuda --name cell "
                "again, or remove it from there."
            )
    return sources._replace(files=(*sources.files, cell))
