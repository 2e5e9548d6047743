"""The package as users get it, in environments of its own."""

import os
import re
import subprocess
import venv
import zipfile

import pytest
from support.fakes import compilers_only
from support.kernel import Kernel
from support.programs import ANSWER, VECTOR_ADD, VECTOR_ADD_OUTPUT, main, prints
from support.tools import REPOSITORY, has_gpu, need, need_cuda12

pytestmark = pytest.mark.slow

HIDE_SYSTEM_TOOLKIT = """from nvcc_plugin.toolchain import search
search.SYSTEM_TOOLKIT /= "absent"
search._ask_pathfinder = lambda name: None
"""


def installed(tmp_path, folder, *requirements):
    """A kernel beside a user's own common.py, on a machine with no toolkit but what pip brings."""
    venv.create(tmp_path / "venv", with_pip=True)
    python = tmp_path / "venv/bin/python"
    hidden = ("PYTHONPATH", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "NVCC_PLUGIN_NVCC")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    pip = [python, "-m", "pip", "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, *requirements], check=True, env=environment)
    (folder / "common.py").write_text("OWNER = 'user'")
    return Kernel(folder, python, environment | {"PATH": compilers_only(tmp_path)})


def use_the_stand_ins(kernel, tmp_path):
    """Gives the answer to `nvcc --version`."""
    # Each stand-in is a Python of its own, from which the system's toolkit must be hidden too.
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "hide.py").write_text(HIDE_SYSTEM_TOOLKIT)
    (packages / "zz.pth").write_text("import hide\n")
    kernel.ok("%load_ext nvcc_plugin.shell\n%env SHELL=/bin/sh\n%env NVCC_PLUGIN_TARGET=auto")
    kernel.ok(f"%%writefile b.cu\n{ANSWER}")
    assert "answer=42" in kernel.ok("!nvcc -arch=sm_70 b.cu -o b && ./b").stdout
    assert "times_seven" in kernel.ok("!nvprof ./b").stdout
    assert "at most 1024 threads" in kernel.ok("!./b 2000").stdout
    assert "answer=42" in kernel.ok(f"!{tmp_path}/venv/bin/nvcc-plugin run b.cu").stdout
    return kernel.ok("!nvcc --version").stdout


def test_the_wheel_holds_every_file_and_no_top_level_common(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    files = [path for path in (REPOSITORY / "nvcc_plugin").rglob("*") if path.is_file()]
    wanted = {str(path.relative_to(REPOSITORY)) for path in files if path.suffix != ".pyc"}
    assert wanted | {"nvcc_plugin/common/helper.py"} <= names
    assert not [name for name in names if name.startswith(("common/", "tests/"))]


def test_the_wheel_on_colabs_ipython_with_no_toolkit(wheel, tmp_path, folder):
    with installed(tmp_path, folder, wheel, "ipython==7.34.0", "ipykernel==6.17.1") as kernel:
        kernel.ok(f"{HIDE_SYSTEM_TOOLKIT}%config CudaMagics.target = 'cpu'\nn = 7")
        assert kernel.ok("import common; common.OWNER").value == "'user'"
        assert kernel.ok(f"// lab\n%%cuda\n{VECTOR_ADD}").stdout == VECTOR_ADD_OUTPUT
        assert "pip install" in kernel.fails(f"%%cuda --target gpu\n{VECTOR_ADD}").error
        assert "line 2" in kernel.fails("%%cuda\nint a = nope;").error
        assert "File written in" in kernel.ok(f"%%cuda -n a.cu\n{prints('N')}").value
        assert kernel.ok("%%cuda_run -DN={n}").stdout.endswith("\n7\n")
        timed = kernel.ok(f"%%cuda -t -p\n{VECTOR_ADD}")
        assert "per loop" in timed.stdout
        assert "add" in timed.displays[-1]["text/html"]
        reply = kernel.client.complete("%%cuda --san", reply=True, timeout=120)["content"]
        assert [match for match in reply["matches"] if match.endswith("sanitize")]
        kernel.start("%%cuda\n" + main('puts("ready"); pause();'))
        kernel.wait_for("ready")
        kernel.manager.interrupt_kernel()
        assert kernel.finish().error.startswith("Interrupted")
        assert "is not installed" in use_the_stand_ins(kernel, tmp_path)


def test_a_git_install_with_nvcc_from_wheels(repository_copy, tmp_path, folder):
    requirement = f"nvcc-plugin[toolkit] @ git+file://localhost{repository_copy}"
    with installed(tmp_path, folder, requirement, "ipykernel") as kernel:
        kernel.ok(HIDE_SYSTEM_TOOLKIT)
        assert "site-packages/nvidia/" in kernel.ok("%cuda_info").stdout
        assert kernel.ok(f"%%cuda\n{VECTOR_ADD}").stdout == VECTOR_ADD_OUTPUT
        on_gpu = kernel.run(f"%%cuda --target gpu\n{VECTOR_ADD}")
        assert (VECTOR_ADD_OUTPUT if has_gpu() else "`add` was not launched") in on_gpu.text
        assert "Built on" in use_the_stand_ins(kernel, tmp_path)


@pytest.mark.parametrize(
    ("packages", "find_nvcc"),
    [
        (["ipython==7.34.0", "ipykernel==6.17.1", "cuda-pathfinder==1.6.0"], need_cuda12),
        (["ipykernel"], lambda: need("nvcc")),
    ],
    ids=["as on Colab", "today's"],
)
def test_the_readmes_first_screen(wheel, tmp_path, folder, packages, find_nvcc):
    screen = (REPOSITORY / "README.md").read_text().partition("## In a clone")[0]
    _install, *cells = re.findall(r"(?s)```\w+\n(.*?)```", screen)
    with installed(tmp_path, folder, wheel, *packages) as kernel:
        kernel.ok(f"%env NVCC_PLUGIN_NVCC={find_nvcc()}\n%env NVCC_PLUGIN_TARGET=auto")
        ran = [kernel.ok(cell) for cell in cells]
        assert str(find_nvcc()) in kernel.ok("%cuda_info").stdout
    text = "\n".join(each.text for each in ran)
    for words in ("Hello from thread 1", "per loop", "Sectors per store", "Hello from greet.cu"):
        assert words in text
    assert not any(each.stderr for each in ran) and (folder / "result.out").exists()
    assert not re.findall(r"(?i)warning|Note: (?!the slowest run)", text)
