"""Adds OpenMP and MPI to a program that uses them, on either target."""

import shlex
import shutil
from pathlib import Path

from nvcc_plugin import process
from nvcc_plugin.build.flags import Flags
from nvcc_plugin.source.project import Project
from nvcc_plugin.toolchain.facts import Facts, remembered


def with_host_libraries(flags: Flags, project: Project) -> Flags:
    uses_openmp = any(file.survey.uses_openmp for file in project.files.values())
    if uses_openmp and "-fopenmp" not in flags.values("-Xcompiler"):
        flags = flags.plus("-Xcompiler", "-fopenmp")
    # With -ccbin mpicxx, or -lmpi, the user has chosen an MPI already.
    chose_mpi = "mpi" in Path(flags.last("-ccbin") or "").name or "mpi" in flags.values("-l")
    if "mpi.h" in project.included_names and not (chose_mpi and flags.has("-ccbin", "-I")):
        flags = flags.plus(*_mpi_flags())
    return flags


def _mpi_flags() -> list[str]:
    wrapper = shutil.which("mpicxx") or shutil.which("mpicc")
    words = remembered(wrapper, _query).get("flags", []) if wrapper else []
    return [part for word in words for part in _for_nvcc(word)]


def _query(wrapper: str) -> tuple[Facts, list[str]]:
    shown = process.capture(process.Command([wrapper, "-show"]))
    return {} if shown.returncode else {"flags": shlex.split(shown.stdout)[1:]}, [wrapper]


def _for_nvcc(word: str) -> list[str]:
    if word.startswith("-I"):
        return ["-isystem", word[2:]]
    if word.startswith("-Wl,"):
        return ["-Xlinker", word[4:]]
    return [word] if word.startswith(("-L", "-l", "-D")) else []
