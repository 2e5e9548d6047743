"""-p on the GPU target: the real ncu as far as it goes without a GPU, and a stand-in beyond."""

from itertools import pairwise

import pytest
from reports.pages import assert_same_facts, flat
from support.tools import need, need_no_gpu

from nvcc_plugin.inspection import ncu, tools

PROGRAM = """
#include <cstdio>
int main() { puts("program output"); }
"""


@pytest.fixture(autouse=True)
def needs_nvcc():
    need("nvcc")


def cell(options=""):
    return f"%%cuda --target gpu --result run -p {options}{PROGRAM}"


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        "",
        "-c2 -k scale --set full -f -o mine",
        "--launch-count=2 --import-source no --log-file mine.log --export mine",
        "--kernel-id ::scale:2 --metrics gpu__time_duration.sum --csv",
        "--section SpeedOfLight --page raw -s 1",
        "--kernel-id ::regex:^(a|b)$$:1|2|3 --clock-control none",
    ],
)
def test_the_real_ncu_accepts_our_options_beside_the_users_and_misses_the_driver(notebook, options):
    need("ncu")
    need_no_gpu()
    error = notebook.fails(cell(f'-a "{options}"' if options else "")).error
    assert "found no NVIDIA driver" in error
    assert "use -t instead" in error


def test_the_real_ncu_knows_our_sections():
    listed = tools.ask(need("ncu"), "--list-sections", "--csv").stdout
    assert [name for name in ncu.SECTIONS if f'"{name}"' not in listed] == []


def test_an_option_that_ncu_refuses(notebook):
    need("ncu")
    error = notebook.fails(cell("-a --no-such-option")).error
    assert "refused its options" in error and "--no-such-option" in error


def test_a_question_for_ncu_is_answered(notebook):
    need("ncu")
    assert "SpeedOfLight" in notebook.ok(cell("-a --list-sections")).stdout


@pytest.mark.parametrize(
    ("options", "tool", "cure"),
    [("-p", "ncu", "nsight-compute"), ("-p -l nsys", "nsys", "nsight-systems")],
)
def test_a_missing_profiler_fails_before_the_build(notebook, without_tools, options, tool, cure):
    error = notebook.fails(f"%%cuda --target gpu {options}\nint main() {{ not C++ }}").error
    assert f"{tool} was not found" in error and cure in error and "-t" in error


def test_a_profile_is_shown_kept_and_bounded(notebook, stand_in, three_launches):
    log = "==PROF== Connected to process 7\n==WARNING== Unable to access one metric.\n"
    calls = stand_in("ncu", real=need("ncu"), report=three_launches, launches=2000, log=log)
    shown = notebook.ok(cell())

    profile = notebook.variables["run"].profile
    assert shown.stdout == "program output\n"
    assert profile.report.read_bytes() == three_launches.read_bytes()
    assert profile.report.is_relative_to("src/.runs")
    text = flat(shown.text)
    assert "Profiled 3 of 2,000 launches" in text and "Unable to access one metric" in text
    assert str(profile.report) in text
    assert "--launch-count 30 --kernel-id :::1|2|3" in " ".join(calls()[0])


@pytest.mark.slow
def test_the_users_options_win_and_their_metrics_are_shown(notebook, stand_in, samples):
    calls = stand_in("ncu", real=need("ncu"), report=samples["sobelDouble"], launches=9)
    shown = notebook.ok(cell('-a "--metrics dram__bytes_read.sum,dram__bytes_write -c 1 -o mine"'))

    (call,) = calls()
    assert not {"--launch-count", "--kernel-id", "--section", "--export"} & set(call)
    profile = notebook.variables["run"].profile
    assert [(each.name, each.value, each.unit) for each in profile.metrics] == [
        ("dram__bytes_read.sum", 4_196_352, "byte"),
        ("dram__bytes_write.sum", 35_456, "byte"),
    ]
    assert "dram__bytes_read.sum 4,196,352 byte" in flat(shown.text)
    assert str(profile.report) == "mine.ncu-rep" and "by default" not in shown.text
    assert_same_facts(shown.displays[-1])


@pytest.mark.slow
def test_the_users_sections_are_shown(notebook, stand_in, samples):
    stand_in("ncu", real=need("ncu"), report=samples["transposeCoalesced"])
    text = flat(notebook.ok(cell("-a --section MemoryWorkloadAnalysis")).text)
    assert "Memory Workload Analysis:" in text and "L2 Hit Rate 50.04 %" in text


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("complaint", "expected"),
    [
        ("ERR_NVGPUCTRPERM - The user does not have permission", "Kaggle"),
        ("Profiling failed because a driver resource was unavailable.", "dcgmi"),
        ("Profiling is not supported on device 0.", "does not support this GPU"),
        ("Cuda driver is not compatible with Nsight Compute.", "driver is too old"),
        ("Failed to find metric regex:^nonsense", "--query-metrics"),
        ("Profiling is not supported on device 0 as it uses the Windows Subsystem for Linux", "11"),
        ("Failed to initialize the profiler: LibraryNotLoaded.", "container"),
        ("Something never seen before.", "ncu could not profile"),
    ],
)
def test_each_failure_has_a_cause_and_offers_timing(notebook, stand_in, complaint, expected):
    log = f"==ERROR== {complaint}\n==WARNING== No kernels were profiled.\n"
    stand_in("ncu", log=log, returncode=1)
    error = notebook.fails(cell()).error
    assert expected in error and complaint in error and "use -t instead" in error


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "script", "expected"),
    [
        ("", {}, "the program launched none"),
        ("-a -k scal", {"launches": 1}, "no launch matched the filters"),
        ("", {"launches": 1}, "The program launched: scale"),
    ],
)
def test_no_kernels_profiled_fails_despite_exit_code_0(
    notebook, stand_in, options, script, expected
):
    stand_in("ncu", log="==WARNING== No kernels were profiled.\n", **script)
    error = notebook.fails(cell(options)).error
    assert expected in error and "use -t instead" in error


@pytest.mark.slow
def test_the_programs_own_failure_is_not_blamed_on_ncu(notebook, stand_in):
    stand_in("ncu", log="==ERROR== The application returned an error code (3).\n", returncode=3)
    error = notebook.fails(cell()).error
    assert "code 3" in error and "ncu" not in error


def test_a_kernel_that_faults_is_not_blamed_on_ncu(notebook, stand_in):
    stand_in("ncu", log='==PROF== Profiling "fill" - 0: 0%\n==ERROR== LaunchFailed\n', returncode=9)
    error = notebook.fails(cell()).error
    assert error.startswith("Kernel `fill` probably faulted") and "--sanitize" in error


@pytest.mark.slow
@pytest.mark.parametrize("returncode", [11, 139])
def test_a_crash_is_told_as_in_a_plain_run(notebook, stand_in, returncode):
    stand_in("ncu", returncode=returncode)
    source = cell().replace("puts(", "*(volatile int*)0 = 1; puts(")
    assert "ended by SIGSEGV" in notebook.fails(source).error


@pytest.mark.slow
@pytest.mark.parametrize(
    ("known", "options", "expected"),
    [
        ("--pipeline-boost-state", "", ["none", "dynamic"]),
        ("", "", ["none"]),
        ("--pipeline-boost-state", '-a "--clock-control base"', ["dynamic", "base"]),
    ],
)
def test_the_cards_settings_are_left_alone_unless_asked(
    notebook, stand_in, known, options, expected
):
    calls = stand_in("ncu", help=known)
    source = cell(f"--timeout 3 {options}").replace("puts(", "for (volatile int i = 1; i;); puts(")
    assert "timed out" in notebook.fails(source).error
    (call,) = calls()
    settings = ("--clock-control", "--pipeline-boost-state")
    assert [value for name, value in pairwise(call) if name in settings] == expected


@pytest.mark.slow
def test_kernels_that_were_crowded_out_get_another_run(notebook, stand_in, samples, monkeypatch):
    monkeypatch.setattr(ncu, "LAUNCHES_IN_ALL", 1)
    launch = {"event": "launches", "grid": [1] * 3, "block": [1] * 3, "count": 1, "nanoseconds": []}
    events = [launch | {"kernel": name} for name in ("Sobel<float>", "transposeCoalesced")]
    then = {"regex:^(transposeCoalesced)$": {"report": samples["transposeCoalesced"]}}
    stand_in("ncu", real=need("ncu"), report=samples["sobelFloat"], events=events, given=then)
    assert notebook.ok(cell()).stdout == "program output\n"
    kernels = notebook.variables["run"].profile.kernels
    assert [each.name for each in kernels] == ["Sobel<float>", "transposeCoalesced"]


def test_nsys_without_its_importer_names_the_package(notebook, stand_in):
    stand_in("nsys", log="Generated:\n\t/tmp/trace.qdstrm\n")
    assert "libdw1" in notebook.fails(cell("-l nsys")).error


@pytest.mark.slow
def test_named_kernels_limit_ncu_and_the_report(notebook, stand_in, three_launches):
    calls = stand_in("ncu", real=need("ncu"), report=three_launches)
    notebook.ok(cell("--kernel Sobel<float>"))
    assert "::regex:^(Sobel)$:1|2|3" in calls()[0]
    assert [each.name for each in notebook.variables["run"].profile.kernels] == ["Sobel<float>"]


@pytest.mark.slow
def test_a_report_that_a_result_names_outlasts_later_cells(
    notebook, stand_in, samples, monkeypatch
):
    monkeypatch.setattr("nvcc_plugin.running.folders.RUNS_KEPT", 1)
    stand_in("ncu", real=need("ncu"), report=samples["sobelFloat"])
    notebook.ok(cell())
    for _ in range(3):
        notebook.ok(cell().replace("--result run", ""))
    assert notebook.variables["run"].profile.report.exists()
    assert len(list(notebook.folder.glob("src/.runs/*"))) == 2
