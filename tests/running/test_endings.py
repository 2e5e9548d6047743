"""How a program starts and ends."""

import re

import pytest
from support.programs import VECTOR_ADD, VECTOR_ADD_OUTPUT, main

from nvcc_plugin.running.timing import repetitions

pytestmark = pytest.mark.usefixtures("on_cpu")

ENDINGS = main(
    r"""printf("a\nb");
    switch (atoi(argv[1])) {
      case 0: abort();
      case 1: *(volatile int*)0 = 1;
      case 2: raise(SIGFPE);
      case 3: exit(3);
      default: for (;;) pause();
    }"""
)


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--args 0", "SIGABRT"),
        ("--args 1", "SIGSEGV"),
        ("--args 2", "SIGFPE"),
        ("--args 3", "exit code 3"),
        ("--args 4 --timeout 5", "timed out after 5 s"),
    ],
)
def test_a_bad_ending_fails_and_keeps_all_output(notebook, either_build, options, named):
    cell = notebook.fails(f"%%cuda {options}\n{ENDINGS}")
    assert cell.stdout == "a\nb"
    assert named in cell.error


def test_no_raise_error_shows_the_failure_and_stores_it(notebook):
    cell = notebook.ok(f"%%cuda --args 3 --no-raise-error --result r\n{ENDINGS}")
    assert "exit code 3" in cell.stderr
    assert (notebook.variables["r"].returncode, notebook.variables["r"].output) == (3, "a\nb")
    assert "nope" in notebook.ok("%%cuda --no-raise-error --result r\nint a = nope;").stderr
    assert "nope" in notebook.variables["r"].failure


ECHO = main(r"""for (int i = 1; i < argc; ++i) printf("[%s]", argv[i]);
for (int c; (c = getchar()) != EOF;) putchar(c);""")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ""),
        ("""--args "-n 'a b' ; $(x)" """, "[-n][a b][;][$(x)]\n"),
        (r'--stdin "1 2\n3"', "1 2\n3"),
        ("--stdin-file in.txt", "from a file"),
    ],
)
def test_arguments_and_input(notebook, options, expected):
    (notebook.folder / "in.txt").write_text("from a file")
    assert notebook.ok(f"%%cuda {options}\n{ECHO}").stdout == expected


def test_a_missing_input_file_is_named(notebook):
    assert "nope.txt" in notebook.fails(f"%%cuda --stdin-file nope.txt\n{ECHO}").error


def test_programs_follow_cd(notebook):
    (notebook.folder / "sub").mkdir()
    notebook.ok("%cd sub")
    cell = notebook.ok(f"%%cuda\n{main('puts(getcwd(0, 0));')}")
    assert cell.stdout == f"{notebook.folder / 'sub'}\n"


def test_result_is_plain_data(notebook, either_device):
    pandas = pytest.importorskip("pandas")

    notebook.ok(f"%%cuda --result r\n{VECTOR_ADD}")
    result = notebook.variables["r"]
    assert (result.output, result.returncode, result.target) == (
        VECTOR_ADD_OUTPUT,
        0,
        either_device,
    )
    assert result.binary.is_file()
    row = pandas.DataFrame(result.kernels).iloc[0]
    assert (row["name"], row["launches"], row["block"]) == ("add", 1, (4, 1, 1))


def test_timeit_shows_output_once_then_the_process_then_the_kernels(notebook, either_device):
    cell = notebook.ok(f"%%cuda -t --result r\n{VECTOR_ADD}")
    assert re.fullmatch(rf"{VECTOR_ADD_OUTPUT}.* per loop \(mean .*\)\n", cell.stdout)
    assert "add" in cell.displays[-1]["text/plain"]
    result = notebook.variables["r"]
    assert result.kernels[0].min_seconds > 0
    assert result.timing.mean_seconds > 0
    assert not [name for name in notebook.variables if "nvcc_plugin" in name]


def test_a_kernels_time_is_within_the_programs_own_measurement(notebook, either_device):
    source = main(
        """auto start = std::chrono::steady_clock::now();
        k<<<1, 1>>>(); cudaDeviceSynchronize();
        std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        printf("%.9f", taken.count());""",
        "#include <chrono>\n__global__ void k() {}",
    )
    notebook.ok(f"%%cuda -t --result r\n{source}")
    result = notebook.variables["r"]
    assert 0 < result.kernels[0].min_seconds <= float(result.output)
    assert result.kernels[0].samples == 1 + result.timing.runs * result.timing.loops
    assert result.kernels[0].launches == result.kernels[0].timed_launches == 1


@pytest.mark.parametrize(("slowest", "mean", "is_noted"), [(4, 2, False), (10, 4, True)])
def test_uneven_runs_are_noted_with_their_real_causes(
    notebook, monkeypatch, slowest, mean, is_noted
):
    readings = iter([0, 1, 0, slowest, 0, 1])
    monkeypatch.setattr("timeit.default_timer", lambda: next(readings))
    monkeypatch.setattr("nvcc_plugin.running.timing.repetitions", lambda seconds: (3, 1))
    cell = notebook.ok(f"%%cuda -t --result r\n{main('putchar(97);')}")
    assert re.fullmatch(rf"a\n{mean} s .* of 3 runs, 1 loop each\)\n", cell.stdout)
    assert (f"slowest run took {slowest}.0 times" in cell.stderr) == is_noted
    timing = notebook.variables["r"].timing
    assert (timing.best_seconds, timing.mean_seconds, timing.worst_seconds) == (1, mean, slowest)


def test_a_timed_run_that_fails_fails_the_cell(notebook):
    source = main('if (access("ran", F_OK) == 0) return 7; fopen("ran", "w");')
    assert "exit code 7" in notebook.fails(f"%%cuda -t\n{source}").error


@pytest.mark.parametrize(
    ("seconds", "expected"), [(0.001, (7, 10)), (0.3, (6, 1)), (1.5, (3, 1)), (60, (1, 1))]
)
def test_slow_programs_are_repeated_less(seconds, expected):
    assert repetitions(seconds) == expected


@pytest.mark.parametrize(
    ("later", "words"),
    [
        ("k<<<1, 2000>>>(0);", "`k` was not launched"),
        pytest.param("k<<<1, 1>>>(0);", "`k` failed", marks=pytest.mark.faults),
        ("return 3;", "exit code 3"),
        pytest.param("pause();", "timed out after 5 s", marks=pytest.mark.slow),
    ],
)
def test_timing_fails_when_only_the_later_runs_do(notebook, either_device, later, words):
    statements = f'if (access("ran", F_OK) == 0) {{ {later} }} fopen("ran", "w");'
    source = main(statements, "__global__ void k(int* p) { *p = 1; }")
    error = notebook.fails(f"%%cuda -t --timeout 5\n{source}").error
    assert "though the first did not" in error and words in error


def test_timing_warns_of_a_call_that_fails_only_in_the_later_runs(notebook, either_device):
    later = "void* p; cudaMalloc(&p, 1ULL << 50);"
    source = main(f'if (access("ran", F_OK) == 0) {{ {later} }} fopen("ran", "w");')
    assert notebook.ok(f"%%cuda -t\n{source}").text.count("cudaMalloc failed") == 1


def test_timing_keeps_the_users_way_of_loading_kernels(notebook, on_cpu, monkeypatch):
    monkeypatch.setenv("CUDA_MODULE_LOADING", "LAZY")
    source = main('puts(getenv("CUDA_MODULE_LOADING"));')
    assert notebook.ok(f"%%cuda -t\n{source}").stdout.startswith("LAZY\n")
