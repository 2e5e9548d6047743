"""Each program in programs/ checks itself, and is meant to pass on a GPU as it does on the CPU.

They use conformance/programs/check.h. A line such as `// flags: -arch=sm_80` gives one its flags.
"""

import re
import subprocess
from pathlib import Path

import pytest
from support.tools import need

from nvcc_plugin.build.packages import package_of
from nvcc_plugin.toolchain.gpus import probe_machine

PROGRAMS = Path(__file__).parent / "programs"
CHECK_DIR = Path(__file__).parents[1] / "conformance/programs"
SOURCES = {path.stem: path.read_text() for path in sorted(PROGRAMS.glob("*.cu"))}
SUMMARY = re.compile(r"^[1-9]\d* host checks, \d+ device checks, 0 failed$", re.MULTILINE)

# CI's nvcc comes without cuBLAS and its kin. A GPU check builds those programs too.
NEEDING_NO_PACKAGE = [
    name
    for name, source in SOURCES.items()
    if not any(map(package_of, re.findall(r"#include <(.+)>", source)))
]


def flags(name):
    given = re.search(r"^// flags: (.*)", SOURCES[name], re.MULTILINE)
    return [f"-I{CHECK_DIR}", f"-I{PROGRAMS}", *(given[1].split() if given else [])]


def run(notebook, name, options):
    cell = notebook.ok(f"%%cuda --result run {' '.join(flags(name))} {options}\n{SOURCES[name]}")
    assert SUMMARY.search(cell.stdout), cell.text
    return notebook.variables["run"]


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize("name", SOURCES)
def test_passes_on_the_cpu(notebook, name):
    assert run(notebook, name, "--target cpu").findings == ()


@pytest.mark.slow
@pytest.mark.parametrize("name", SOURCES)
def test_passes_under_clang_and_the_sanitizer(notebook, name):
    run(notebook, name, f"--target cpu --sanitize -ccbin={need('clang++')}")


@pytest.mark.slow
@pytest.mark.parametrize("name", NEEDING_NO_PACKAGE)
def test_compiles_under_nvcc(tmp_path, name):
    command = [need("nvcc"), *flags(name), "-c", PROGRAMS / f"{name}.cu", "-o", tmp_path / "a.o"]
    built = subprocess.run(command, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr


@pytest.mark.gpu
@pytest.mark.parametrize("name", SOURCES)
def test_passes_on_a_gpu(notebook, name):
    wanted = re.search(r"-arch=sm_(\d+)", " ".join(flags(name)))
    if wanted and probe_machine().gpus[0].capability < int(wanted[1]):
        pytest.skip(f"needs a GPU that runs sm_{wanted[1]}")
    run(notebook, name, "--target gpu")
