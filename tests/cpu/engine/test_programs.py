"""The rewriter and the scheduler, under each compiler and each way of switching stacks."""

import shutil
import subprocess
from pathlib import Path

import pytest
from support.tools import HOST_COMPILERS, need

from nvcc_plugin.build.flags import Flags
from nvcc_plugin.source.project import scan
from nvcc_plugin.targets.cpu.target import CpuTarget
from nvcc_plugin.targets.protocol import BuildRequest

PROGRAMS = Path(__file__).parent / "programs"

OUTPUTS = {
    "syntax.cu": "k<<<1, 1>>>(__shared__) k<<<2, 2>>>()\n",
    "waiting.cu": "3024 1712 2016 384 40 2016 1047552 ",
}


@pytest.mark.parametrize("compiler", HOST_COMPILERS)
@pytest.mark.parametrize("name", OUTPUTS)
def test_output(notebook, name, compiler):
    shutil.copy(PROGRAMS / "syntax.cuh", notebook.folder)
    source = (PROGRAMS / name).read_text()
    cell = notebook.ok(f"%%cuda --target cpu -c '-ccbin {need(compiler)}'\n{source}")
    assert cell.stdout.rstrip() == OUTPUTS[name].rstrip()
    assert "warning" not in cell.text


@pytest.mark.slow
def test_nvcc_accepts_the_same_syntax(tmp_path):
    options = ["--extended-lambda", "-c", "-o", tmp_path / "syntax.o"]
    subprocess.run([need("nvcc"), *options, PROGRAMS / "syntax.cu"], check=True)


@pytest.mark.slow
def test_the_portable_switch(notebook):
    source = (PROGRAMS / "waiting.cu").read_text()
    cell = notebook.ok(f"%%cuda --target cpu -DNVCC_PLUGIN_UCONTEXT\n{source}")
    assert cell.stdout.split() == OUTPUTS["waiting.cu"].split()


@pytest.mark.slow
def test_the_switch_for_aarch64():
    flags = Flags.parse(["-ccbin", str(need("aarch64-linux-gnu-g++")), "-Xcompiler", "-static"])
    emulator = need("qemu-aarch64")
    request = BuildRequest(scan(PROGRAMS, [Path("waiting.cu")], []), flags)
    program = CpuTarget().link(CpuTarget().compile(request), request)
    assert subprocess.check_output([emulator, program.binary], text=True) == OUTPUTS["waiting.cu"]
