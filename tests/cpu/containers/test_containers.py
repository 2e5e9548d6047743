import subprocess
from pathlib import Path

import pytest
from support.tools import need

from nvcc_plugin.targets.cpu.runtime_parts import RUNTIME_DIR

PROGRAM = Path(__file__).with_name("against_the_standard.cpp")


@pytest.mark.slow
@pytest.mark.parametrize("build", [("g++", "-fsanitize=address,undefined"), ("clang++", "-O2")])
def test_they_behave_as_the_standard_ones_do(tmp_path, build):
    compiler, flag = build
    binary = tmp_path / "program"
    command = [need(compiler), "-std=c++17", flag, f"-I{RUNTIME_DIR}", PROGRAM, "-o", binary]
    subprocess.run(command, check=True)
    ran = subprocess.run([binary], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr, ran.returncode) == ("agreed\n", "", 0)
