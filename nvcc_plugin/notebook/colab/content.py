"""Lets the notebook's folder stand for Colab's, /content, in writing, building and running a file.

`%cd` goes there too, or the commands after it would act on the wrong folder.
Other commands keep their paths, or `!rm -r /content/*` would empty the user's folder.
"""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

from nvcc_plugin.build.absent_files import COLABS_FOLDER, about_colabs_folder
from nvcc_plugin.errors import without_traceback
from nvcc_plugin.notebook.console import warn_outside_a_run

_TOOLS = r"nvcc|nvprof|nsys|ncu|compute-sanitizer|cuda-memcheck|gcc|g\+\+"
_BUILDS_OR_RUNS = re.compile(rf"\s*(?:time\s+)?(?:(?:{_TOOLS})\s|\./|{COLABS_FOLDER}/)")
_SEPARATOR = re.compile(r"([;&|]|(?<!\\)\n)")
_NOT_PLAIN = re.compile(r"""["'`]|\$\(|<[<(]|>\(""")
_PATH = re.compile(rf"(^|\s(?:-[IL])?|[=<>]){COLABS_FOLDER}(?=/(?!drive/)|\s|$)")
_MAGICS_LINE = re.compile(
    rf"""(?P<options> (?:-[aq]\s+|--append\s+)? ) (?P<quote> ["']? ) {COLABS_FOLDER}
    (?: /+ (?!/|drive(?:[/"'\s]|$)) (?P<rest> [^"']*? ) )? (?P=quote) \s*""",
    re.VERBOSE,
)
_REPORTED_ABSENT = re.compile(
    rf"^(?!rm:).*?[\s'\u2018]({COLABS_FOLDER}(?:/[^\s:'\u2019]*)?)['\u2019]?: No such file",
    re.MULTILINE,
)


def with_local_paths(script: str, shell: InteractiveShell) -> str:
    """Only a script with no quotes is read, since each of its `;`, `&` and `|` ends a command."""
    if str(COLABS_FOLDER) not in script or COLABS_FOLDER.exists() or _NOT_PLAIN.search(script):
        return script
    home = shlex.quote(shell.starting_dir)
    local = "".join(
        _PATH.sub(lambda found: found[1] + home, each) if _BUILDS_OR_RUNS.match(each) else each
        for each in _SEPARATOR.split(script)
    )
    if local != script:
        _say_so()
    return local


def explain_absent_path(output: str) -> None:
    """For a command that kept its path. What rm did not find is better left alone."""
    if (found := _REPORTED_ABSENT.search(output)) and (cure := about_colabs_folder(found[1])):
        warn_outside_a_run(f"Note: {cure}")


@contextmanager
def local_files(shell: InteractiveShell) -> Iterator[None]:
    with _with_local_path(shell, "cell", "writefile"), _with_local_path(shell, "line", "cd"):
        yield


@contextmanager
def _with_local_path(shell: InteractiveShell, kind: str, name: str) -> Iterator[None]:
    assert shell.magics_manager
    table = shell.magics_manager.magics[kind]
    earlier = shell.find_magic(name, kind)

    @wraps(earlier)
    def magic(line: str = "", *cell: str) -> object:
        if (found := _MAGICS_LINE.fullmatch(line)) and not COLABS_FOLDER.exists():
            _say_so()
            path = Path(shell.starting_dir, (found["rest"] or "").replace("\\ ", " "))
            line = f'{found["options"]}"{os.path.relpath(path) if cell else path}"'
        try:
            return earlier(line, *cell)
        except OSError as error:
            raise without_traceback(error, _about_a_failure(name, error)) from None

    table[name] = magic
    try:
        yield
    finally:
        if table.get(name) is magic:
            table[name] = earlier


def _about_a_failure(magic: str, error: OSError) -> str:
    """In place of a traceback through our wrapper."""
    name = str(error.filename or "")
    failure = f"{magic}: {name}{': ' * bool(name)}{error.strerror or error}."
    if name and isinstance(error, FileNotFoundError) and not about_colabs_folder(name):
        return f"{failure} Make its folder first: !mkdir -p {shlex.quote(str(Path(name).parent))}"
    return failure


def _say_so() -> None:
    warn_outside_a_run(f"The notebook's folder stands for {COLABS_FOLDER} here.", is_quiet=True)
