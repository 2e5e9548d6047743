"""Reads the folders of cpu/checks/cases/. cases.h there says what their comments mean."""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

CASES = Path(__file__).parents[1] / "cpu/checks/cases"

_MARK = re.compile(r"// (found|other|error)\b(?: by ([\w*]+))?:? ?(.*)")
_OWN_INCLUDE = re.compile(r'#(pragma once|include ".*")')


class Case(NamedTuple):
    folder: str
    name: str
    marks: dict[str, tuple[int, str]]
    """The line in the cell, and the words, of its `found`, `other` and `error` comments."""

    def __str__(self):
        return self.name


def _files_in(folder):
    return [*(CASES / folder).glob("common.h"), *sorted((CASES / folder).glob("*.cu"))]


def source_of(folder):
    """All of a folder's files as one program, which needs CASES on its include path."""
    text = "".join(file.read_text() for file in _files_in(folder))
    return '#include "cases.h"\n' + _OWN_INCLUDE.sub("", text)


def cases_in(*folders):
    return [case for folder in folders for case in _read_cases(folder)]


def _read_cases(folder):
    marks = []
    number = 2  # The magic and the include come first.
    for file in _files_in(folder):
        for line in file.read_text().splitlines():
            number += 1
            if mark := _MARK.search(line):
                marks.append((mark[1], mark[2] or file.stem, (number, mark[3])))
        if file.suffix == ".cu":
            own = {word: mark for word, names, mark in marks if fnmatch(file.stem, names)}
            yield Case(folder, file.stem, own)


def correct_cases_in(*folders):
    return [case for case in cases_in(*folders) if not case.marks]


def case_named(folder, name):
    (case,) = (each for each in cases_in(folder) if each.name == name)
    return case


def run_cases(notebook, cases, options=""):
    """Runs cases of one folder, one after another in one process."""
    (folder,) = {case.folder for case in cases}
    names = " ".join(case.name for case in cases)
    magic = (
        f'%%cuda --no-raise-error --result run --timeout 120 -I{CASES} {options} --args "{names}"'
    )
    cell = notebook.ok(f"{magic}\n{source_of(folder)}")
    assert "run" in notebook.variables, cell.text
    return notebook.variables.pop("run")


def run_case(notebook, case, options=""):
    return run_cases(notebook, [case], options)
