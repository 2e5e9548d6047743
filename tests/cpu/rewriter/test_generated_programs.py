"""Generated kernels give their models' answers. NVCC_PLUGIN_TEST_SEED chooses other cases."""

import cProfile
import os
import pstats
import subprocess

import pytest
from cpu.rewriter.generator import program
from support.tools import need

from nvcc_plugin.targets.cpu.rewrite import Style, merge_passes, rewrite

FIRST_SEED = int(os.environ.get("NVCC_PLUGIN_TEST_SEED", "0"))
FLAGS = ["--extended-lambda", "-w"]


def assert_all_right(notebook, seeds, standard, uses_volatile, options=""):
    source = program(seeds, standard=standard, uses_volatile=uses_volatile)
    cell = notebook.ok(f"%%cuda -std=c++{standard} {' '.join(FLAGS)} {options}\n{source}")
    assert cell.stdout == f"{len(seeds)} right\n"


def test_a_few_cases(notebook, on_cpu):
    assert_all_right(notebook, range(FIRST_SEED, FIRST_SEED + 20), 20, uses_volatile=True)


@pytest.mark.slow
@pytest.mark.parametrize(("standard", "uses_volatile"), [(17, False), (20, True)])
def test_more_cases(notebook, either_device, standard, uses_volatile):
    first = FIRST_SEED + 100 * standard
    assert_all_right(notebook, range(first, first + 100), standard, uses_volatile)


@pytest.mark.slow
def test_cases_with_clang(notebook, on_cpu):
    seeds = range(FIRST_SEED + 100, FIRST_SEED + 150)
    assert_all_right(notebook, seeds, 20, True, f"-ccbin={need('clang++')}")


@pytest.mark.slow
def test_nvcc_accepts_the_cases(tmp_path):
    source = program(range(FIRST_SEED, FIRST_SEED + 100), standard=20, uses_volatile=True)
    (tmp_path / "cases.cu").write_text(source)
    subprocess.run([need("nvcc"), "-std=c++20", *FLAGS, "-c", "cases.cu"], cwd=tmp_path, check=True)


def test_a_wrong_answer_is_seen(notebook, on_cpu):
    source = program([7], standard=20, uses_volatile=True)
    source = source.replace("__device__ volatile int flag;", "#define threadIdx dim3(0)")
    assert "WRONG seed 7" in notebook.ok(f"%%cuda -std=c++20 {' '.join(FLAGS)}\n{source}").stdout


@pytest.mark.slow
def test_the_rewriters_work_grows_in_step_with_the_source():
    def calls_per_character(count):
        source = program(range(count), standard=20, uses_volatile=True)
        host, device = (source.replace("\n7\n", f"\n{side}\n") for side in (1, 2))
        with cProfile.Profile() as profile:
            rewrite(merge_passes(host, device)[0], Style())
        return pstats.Stats(profile).total_calls / len(source)

    assert calls_per_character(50) < 1.2 * calls_per_character(10)
