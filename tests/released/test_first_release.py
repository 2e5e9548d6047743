"""What commit d268ff8 offered and stored, which every later release keeps. Never edit the lists."""

import shutil
from pathlib import Path

import pytest

import nvcc_plugin
from nvcc_plugin.common.helper import parse

STORED = Path(__file__).with_name("stored")

RUN = {
    "-t --timeit": "",
    "-p --profile": "",
    "-l --profiler": "nsys",
    "-a --profiler-args": "'-c 1'",
    "-c --compiler-args": "'-O3'",
    "--target": "cpu",
    "--arch": "sm_80",
    "--args": "1",
    "--stdin": "1",
    "--stdin-file": "in.txt",
    "--timeout": "1",
    "--sanitize": "",
    "--show": "ptx",
    "--in": "x",
    "--out": "y",
    "--result": "r",
    "--launcher": "srun",
    "--no-raise-error": "",
    "--force": "",
    "-v --verbose": "",
}
NAME, GROUP, MAIN = {"-n --name": "b.cu"}, {"-g --group": "other"}, {"--main": "a.cu"}
MAGICS = {
    "cuda": NAME | RUN | {"--compile": "true"},
    "cuda_run": RUN | MAIN | {"--compile": "true"},
    "cuda_group_save": NAME | GROUP,
    "cuda_group_run": GROUP | RUN | MAIN,
    "cuda_group_delete": GROUP,
    "cuda_files": {"--delete": "a.cu"},
    "cuda_info": {},
    "cuda_report": {"--result": "r"},
    "cuda_cache": {"--clear": ""},
}
REQUIRED = {
    "cuda_group_save": "-n a.cu -g g",
    "cuda_group_run": "-g g",
    "cuda_group_delete": "-g g",
}
DEFAULTS = {
    "arch": "sm_80",
    "args": "1",
    "compiler_args": "-O3",
    "launcher": "srun",
    "result": "r",
    "profiler": "nsys",
    "profiler_args": "-c 1",
    "stdin": "1",
    "stdin_file": "in.txt",
    "target": "cpu",
    "timeout": 5.0,
    **dict.fromkeys(("force", "no_raise_error", "profile", "sanitize", "timeit", "verbose"), True),
}


def test_the_public_names():
    names = "CudaError CudaMagics Profiler RunResult load_ipython_extension set_defaults"
    for name in names.split():
        assert name in nvcc_plugin.__all__ and callable(getattr(nvcc_plugin, name))
    assert [each.name for each in nvcc_plugin.Profiler][:2] == ["NCU", "NSYS"]


def test_the_magics(notebook):
    magics = notebook.shell.magics_manager.magics
    cell = {"cuda", "cu", "cuda_run", "cuda_group_save"}
    assert cell <= set(magics["cell"])
    assert set(MAGICS) - {"cuda", "cuda_group_save"} <= set(magics["line"])


@pytest.mark.parametrize("magic", MAGICS)
def test_each_option_has_an_effect_under_each_of_its_spellings(magic):
    start = REQUIRED.get(magic, "")
    for spellings, value in (MAGICS[magic] | {"-h --help": ""}).items():
        (options,) = {parse(magic, f"{start} {flag} {value}") for flag in spellings.split()}
        assert options != parse(magic, start), spellings


def test_the_defaults(notebook):
    for name, value in DEFAULTS.items():
        notebook.ok(f"from nvcc_plugin import set_defaults; set_defaults({name}={value!r})")
        assert notebook.ok(f"%config CudaMagics.{name}").value == value


def test_its_src_folder_opens_whole(notebook, on_cpu):
    shutil.copytree(STORED / "src", notebook.folder / "src")
    rows = notebook.ok("%cuda_files").stdout.splitlines()
    assert [row.split()[0] for row in rows if "edited outside" in row] == ["edited.h"]
    assert notebook.ok("%cuda_run").stdout.endswith("\n42\n")
    assert notebook.ok("%cuda_group_run -g lab").stdout.endswith("\nlab\n")
    assert "Deleted src/lab/main.cu" in notebook.ok("%cuda_group_delete -g lab").stdout
    assert "was not deleted" in notebook.fails("%cuda_files --delete edited.h").error
