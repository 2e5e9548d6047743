"""What notebooks from Colab rely on, under `nvcc_plugin.shell`."""

import os
import sys
from pathlib import Path

import pytest
from support.kernel import PATIENCE_SECONDS
from support.programs import main
from support.tools import need

pytestmark = pytest.mark.usefixtures("on_cpu")

TWICE = main(
    'int n; printf("Number: "); if (scanf("%d", &n) != 1) return 3; printf("twice=%d\\n", 2 * n);'
)

OTHER_EXTENSION = """
def cuda(line, cell):
    print("theirs", repr(line), repr(cell))

def load_ipython_extension(shell):
    shell.register_magic_function(cuda, "cell")
"""


@pytest.fixture
def colab(notebook):
    notebook.ok("%load_ext nvcc_plugin.shell")
    yield notebook
    notebook.ok("%unload_ext nvcc_plugin.shell")


@pytest.fixture
def other_extension(folder, monkeypatch):
    (folder / "nvcc4jupyter.py").write_text(OTHER_EXTENSION)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.delitem(sys.modules, "nvcc4jupyter", raising=False)
    yield
    sys.modules.pop("nvcc4jupyter", None)


def answer(kernel, text):
    assert kernel.client.get_stdin_msg(timeout=PATIENCE_SECONDS)["msg_type"] == "input_request"
    kernel.client.input(text)


def test_the_shell_magic(colab):
    assert colab.ok("%%shell\nx=(a b)\necho ${x[1]} {x} >&2").text.strip() == "b {x}"
    assert colab.ok("r = %shell echo hi\nr.returncode, r.output").value == (0, "hi\n")
    assert "status 3" in colab.fails("%%shell\nexit 3").error
    assert colab.ok("%%shell --ignore-errors\nexit 3").value.returncode == 3
    assert "only --ignore-errors" in colab.fails("%%shell ls\ntrue").error


def test_a_shell_magic_that_is_there_is_left_alone(notebook):
    notebook.shell.register_magic_function(lambda line, cell: "mine", "cell", "shell")
    for step in ("%load_ext", "%unload_ext"):
        notebook.ok(f"{step} nvcc_plugin.shell")
        assert notebook.ok("%%shell\nfalse").value == "mine"


@pytest.mark.parametrize("above", ["# a\n", "\n#@title a\n\n", "// a\n", "/* a\n b */\n"])
def test_comments_above_any_cell_magic(colab, above):
    colab.ok(f"{above}%%writefile a.cu\n# kept\n")
    assert (colab.folder / "a.cu").read_text() == "# kept\n"


def test_unloading_puts_everything_back(notebook):
    def state():
        shell = notebook.shell
        tables = (*shell.magics_manager.magics.values(), *shell.events.callbacks.values())
        lists = (*tables, shell.input_transformers_cleanup, sys.meta_path)
        return dict(os.environ), [list(each) for each in lists], shell.system

    before = state()
    for step in ("%load_ext", "%reload_ext", "%unload_ext"):
        notebook.ok(f"{step} nvcc_plugin.shell")
    assert state() == before


def test_a_later_nvcc4jupyter_gets_its_own_arguments(colab, other_extension):
    assert "%%cuda of nvcc4jupyter is in force" in colab.ok("%load_ext nvcc4jupyter").text
    for above in ("", "\n", "# a\n"):
        assert colab.ok(f"{above}%%cuda --odd\nx").text.strip() == "theirs '--odd' 'x\\n'"
    assert "theirs" in colab.ok("%%time\n%%cuda\nx").stdout
    assert "%%cuda of nvcc_plugin is in force" in colab.ok("%reload_ext nvcc_plugin").text
    assert not colab.ok("1").displays


def test_an_absent_nvcc4jupyter_can_still_be_loaded(colab, monkeypatch):
    monkeypatch.setattr(sys, "path", [each for each in sys.path if "site-packages" not in each])
    monkeypatch.delitem(sys.modules, "nvcc4jupyter", raising=False)
    assert "not installed" in colab.ok("%load_ext nvcc4jupyter").text
    colab.ok("from nvcc4jupyter import set_defaults; set_defaults(compiler_args='-DN=1')")
    assert colab.ok("%config CudaMagics.compiler_args").value == "-DN=1"


def test_a_program_gets_an_input_box_or_the_end_of_input(kernel):
    (kernel.folder / "a.cu").write_text(TWICE)
    kernel.ok("%load_ext nvcc_plugin.shell\n!nvcc a.cu")
    kernel.start("!./a.out")
    kernel.wait_for("Number: ")
    answer(kernel, "21")
    assert kernel.finish().stdout == "Number: twice=42\n"
    kernel.client.allow_stdin = False
    cell = kernel.ok("!./a.out; ./a.out\n_exit_code")
    assert cell.value == "3" and cell.text.count("nobody can be asked") == 1


def test_a_command_has_a_terminal_of_the_usual_size(colab):
    assert colab.ok("%%shell\nstty size").stdout == "24 80\n"


@pytest.mark.slow
def test_gdbs_prompt_gets_an_input_box_or_the_end_of_input(kernel):
    need("gdb")
    kernel.ok("%load_ext nvcc_plugin.shell")
    kernel.start("!gdb -q -nx")
    answer(kernel, "print 6 * 7")
    answer(kernel, "quit")
    assert "$1 = 42" in kernel.finish().stdout
    kernel.client.allow_stdin = False
    assert "nobody can be asked" in kernel.ok("!gdb -q -nx").text


@pytest.mark.slow
def test_a_shell_line_is_otherwise_as_it_was(kernel):
    kernel.ok("%load_ext nvcc_plugin.shell")
    assert kernel.ok("def f(x):\n  !echo {x} $x é\nf(3)").stdout == "3 3 é\n"
    assert kernel.ok("!sleep 1; test -t 0 -a -t 1 && echo terminal").text.strip() == "terminal"
    assert kernel.ok("!exit 137\n_exit_code").value == "-9"
    assert kernel.ok("!seq 100000").stdout.endswith("\n99999\n100000\n")
    kernel.start("%%shell\nhead -1 | wc -c")
    answer(kernel, "7 " * 50_000)
    assert kernel.finish().stdout == "100001\n"
    for command in ("echo go; sleep 600", "trap '' INT; echo go; sleep 600"):
        kernel.start(f"!{command}")
        kernel.wait_for("go")
        kernel.manager.interrupt_kernel()
        assert kernel.finish().error == "Interrupted."


@pytest.mark.slow
def test_a_program_that_times_its_kernels_says_where_they_ran(colab):
    timed = """clock_t t = clock();
        if (argc < 2) k<<<1, 1>>>();
        cudaDeviceSynchronize();
        printf("%d", clock() >= t);"""
    (colab.folder / "a.cu").write_text(main(timed, "#include <time.h>\n__global__ void k() {}"))
    colab.ok("import subprocess\n!nvcc -c a.cu && nvcc a.o")
    cell = colab.ok("subprocess.getoutput('./a.out; ./a.out')")
    assert cell.value == "11" and cell.text.count("ran on the CPU") == 1
    assert "CPU" not in colab.ok("!./a.out with no launch").text
    assert "ran on the CPU" in colab.ok("!env -u NVCC_PLUGIN_NOTES ./a.out").stdout


@pytest.fixture
def not_colab():
    if Path("/content").exists():
        pytest.skip("needs a machine that is not Colab")


@pytest.mark.slow
def test_colabs_folder_is_the_notebooks_only_to_write_build_and_run(colab, not_colab):
    assert "stands for /content" in colab.ok(f"%%writefile /content/a.cu\n{TWICE}").text
    script = "nvcc -I/content /content/a.cu -o /content/a && echo 4 | /content/a; echo /content/a"
    assert colab.ok(f"%%shell\n{script}").stdout.endswith("twice=8\n/content/a\n")
    assert colab.ok("%%shell\necho '; ./a /content/a'").stdout == "; ./a /content/a\n"


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "cell",
    ["open('/content/a.cu')", "!nvcc '/content/a.cu'", '%%cuda\n#include "/content/a.cu"'],
)
def test_any_other_path_in_colabs_folder_gets_its_cure(colab, not_colab, cell):
    assert "Write a.cu in place of /content/a.cu" in colab.run(cell).text


@pytest.mark.parametrize("path", ["/content/a b", '"/content/a b/"', r"-q /content//a\ b"])
def test_cd_goes_to_the_notebooks_folder_for_colabs(colab, not_colab, path):
    (colab.folder / "a b").mkdir()
    assert "stands for /content" in colab.ok(f"%cd {path}").text
    assert Path.cwd() == colab.folder / "a b"
    colab.ok('%%writefile "/content/c d.cu"\nx')
    assert (colab.folder / "c d.cu").read_text() == "x\n"
    for other in ("/content/drive", "/content/drive/MyDrive", "/contents"):
        assert "stands for" not in colab.ok(f"%cd {other}").text
    colab.ok("%cd /content")
    assert Path.cwd() == colab.folder


def test_a_command_that_misses_colabs_folder_gets_its_cure(colab, not_colab):
    for command in ("chmod +x /content/a", "cd /content/a; true", '/content/a "b c"'):
        assert "Write a in place of /content/a." in colab.run(f"%%shell\n{command}").text
    assert "Write" not in colab.ok("%%shell --ignore-errors\nrm /content/a").text


@pytest.mark.parametrize(
    ("path", "cure"),
    [("a/b/c.cu", "mkdir -p a/b"), ("/content/a/c.cu", "mkdir -p a"), (".", "Is a directory")],
)
def test_a_file_that_cannot_be_written_gets_no_traceback(colab, not_colab, path, cure):
    text = colab.run(f"%%writefile {path}\nx").text
    assert cure in text
    assert "Traceback" not in text
