"""Finding nvcc, probing GPUs and choosing where to run."""

import os
import shutil
import subprocess

import pytest
from support.fakes import fake_driver, hide_nvidia_tools, script
from support.programs import VECTOR_ADD, VECTOR_ADD_OUTPUT, prints
from support.tools import need, need_cuda12, need_no_gpu

from nvcc_plugin.toolchain import gpus, search
from nvcc_plugin.toolchain.architecture import choose_code
from nvcc_plugin.toolchain.nvcc import find_nvcc


@pytest.fixture
def driver(monkeypatch, tmp_path):
    def install(**details):
        monkeypatch.setenv("LD_LIBRARY_PATH", fake_driver(tmp_path, **details))

    return install


@pytest.mark.parametrize(
    ("capability", "code"), [(75, "sm_75"), (89, "sm_86"), (100, "compute_90"), (120, "compute_90")]
)
def test_machine_code_is_chosen_where_any_fits(capability, code):
    assert choose_code(capability, [90, 75, 86, 80]) == code


def test_the_probe_sees_each_visible_gpu(driver, monkeypatch):
    driver(capabilities=(75, 86), version=12080)
    machine = gpus.probe_machine()
    assert [(each.name, each.capability) for each in machine.gpus] == [
        ("Fake GPU 0", 75),
        ("Fake GPU 1", 86),
    ]
    assert machine.driver == (12, 8)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert not gpus.probe_machine().has_gpu


@pytest.mark.slow
def test_auto_builds_machine_code_for_each_gpu(notebook, driver):
    need("nvcc")
    driver(capabilities=(80, 86))
    cell = notebook.ok(f"%%cuda -v --force --result r\n{prints(1)}")
    assert "code=sm_80" in cell.stdout
    assert "code=sm_86" in cell.stdout
    assert notebook.variables["r"].target == "gpu"
    assert "Fake GPU 1, sm_86, 16 GiB" in notebook.ok("%cuda_info").stdout


@pytest.mark.parametrize(
    ("details", "words"),
    [
        ({"version": 11040}, ["CUDA 11.4", "nvcc is from CUDA 1"]),
        ({"capabilities": (37,)}, ["sm_37"]),
        ({"status": 803}, ["803", "reboot"]),
    ],
)
def test_auto_never_hides_an_unusable_gpu(notebook, driver, details, words):
    need("nvcc")
    driver(**details)
    error = notebook.fails(f"%%cuda\n{prints(1)}").error
    assert all(word in error for word in words), error


def test_a_card_without_a_driver_is_not_taken_for_no_gpu(monkeypatch, tmp_path):
    need_no_gpu()
    (tmp_path / "card").mkdir()
    (tmp_path / "card/vendor").write_text("0x10de\n")
    (tmp_path / "card/class").write_text("0x030200\n")
    monkeypatch.setattr(gpus, "PCI_FOLDER", tmp_path)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))  # A probe of its own.
    assert "driver is not installed" in gpus.probe_machine().problem


def test_an_nvcc_that_suits_the_driver_is_preferred(monkeypatch):
    monkeypatch.setenv("CUDA_HOME", str(need_cuda12().parent.parent))
    monkeypatch.setenv("PATH", str(need("nvcc").parent), prepend=":")
    assert find_nvcc(gpus.Machine((gpus.Gpu("T4", 75),), (12, 4))).major == 12


def test_auto_falls_back_with_one_line_and_keeps_nvccs_binary(notebook, monkeypatch):
    need("nvcc")
    need_no_gpu()
    monkeypatch.setenv("COLAB_RELEASE_TAG", "x")
    cell = notebook.ok(f"%%cuda -n a.cu --compile\n{VECTOR_ADD}")
    assert (cell.stdout, cell.stderr) == (VECTOR_ADD_OUTPUT, "")
    [line] = (bundle["text/plain"] for bundle in cell.displays)
    assert all(words in line for words in ("CPU", "not GPU timings", "Change runtime type"))
    assert "not launched" in subprocess.run(["./result.out"], capture_output=True, text=True).stderr


@pytest.mark.slow
def test_with_no_toolkit_at_all(notebook, monkeypatch, tmp_path):
    need_no_gpu()
    hide_nvidia_tools(monkeypatch, tmp_path)
    assert notebook.ok(f"%%cuda\n{VECTOR_ADD}").stdout == VECTOR_ADD_OUTPUT
    error = notebook.fails(f"%%cuda --target gpu\n{VECTOR_ADD}").error
    assert all(words in error for words in ("PATH", "CUDA_HOME", "pip install"))
    info = notebook.ok("%cuda_info").stdout
    assert "the CPU" in info
    assert "pip install" in info
    assert len(info.splitlines()) < 25


@pytest.mark.slow
def test_nvcc_is_found_off_the_path_and_a_missing_ncu_stops_the_build(
    notebook, monkeypatch, tmp_path
):
    nvcc = need("nvcc")
    hide_nvidia_tools(monkeypatch, tmp_path)
    (tmp_path / "cuda/bin").mkdir(parents=True)
    script(tmp_path / "cuda/bin/nvcc", f'exec {nvcc} "$@"')
    monkeypatch.setattr(search, "SYSTEM_TOOLKIT", tmp_path / "cuda")
    assert notebook.ok(f"%%cuda --target gpu\n{prints(1)}").stdout == "1\n"
    assert "nsight-compute" in notebook.fails("%%cuda --target gpu -p\nnot even C++").error


def test_a_wrong_override_is_named(notebook, monkeypatch):
    monkeypatch.setenv("NVCC_PLUGIN_NVCC", "/nowhere/nvcc")
    assert "NVCC_PLUGIN_NVCC" in notebook.fails(f"%%cuda --target gpu\n{prints(1)}").error


def test_a_newer_nvcc_of_the_drivers_major_version_is_said_to_work(notebook, driver, monkeypatch):
    monkeypatch.setenv("NVCC_PLUGIN_NVCC", str(need_cuda12()))
    driver(version=12040)
    assert "newer than the driver, and that works" in notebook.ok("%cuda_info").stdout


def test_an_nvcc_without_headers_is_passed_over_or_named(notebook, tmp_path, monkeypatch):
    whole = find_nvcc(gpus.Machine())
    (bare := tmp_path / "bare/bin").mkdir(parents=True)
    for name in ("nvcc", "nvcc.profile"):
        shutil.copy(f"{whole.bin_dir}/{name}", bare)
    monkeypatch.setenv("PATH", f"{bare}:{os.environ['PATH']}")
    assert find_nvcc(gpus.Machine()).path == whole.path
    monkeypatch.setenv("NVCC_PLUGIN_NVCC", f"{bare}/nvcc")
    error = notebook.fails(f"%%cuda --target gpu\n{prints(1)}").error
    assert "not part of a complete toolkit" in error and "cuda-toolkit[" in error


@pytest.mark.slow
def test_an_architectures_own_instructions(notebook):
    need("nvcc")
    source = '__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }\nint main() {}'
    notebook.ok(f"%%cuda --target gpu --arch sm_90a\n{source}")
    assert "-arch=sm_90a" in notebook.fails(f"%%cuda --target gpu --arch sm_90\n{source}").error
