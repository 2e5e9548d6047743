"""--sanitize on the GPU target. The logs follow the forms in NVIDIA's manual."""

from pathlib import Path

import pytest
from support.tools import need, need_no_gpu

from nvcc_plugin.inspection import sanitizer_log
from nvcc_plugin.source.project import scan

SOURCE = """\
#include <cstdio>
__device__ void put(float* x, int i) { x[i] = 1; }
__global__ void scale(float* x) { put(x, threadIdx.x); }
int main() { puts("program output"); }
"""
CELL = f"%%cuda --name a.cu --target gpu --sanitize --result run\n{SOURCE}"


def log(*records):
    lines = [line for record in ("COMPUTE-SANITIZER", *records) for line in record.split("\n")]
    return "".join(f"========= {line}\n" for line in lines)


def overrun(thread, at="put(float *, int)+0x70 in a.cu:2", caller=" scale(float *)+0x30 in a.cu:3"):
    return f"""\
Invalid __global__ write of size 4 bytes
    at {at}
    by thread ({thread},0,0) in block (3,1,0)
    Address 0x7f0000000fa0 is out of bounds
    and is 1 bytes after the nearest allocation at 0x7f0000000000 of size 4,000 bytes
        Device Frame:{caller}
    Saved host backtrace up to driver entry point at kernel launch time
        Host Frame: main [0x8d3e] in a.cu:4
"""


def race(severity):
    return f"""\
{severity}: Race reported between Write access at scale(float *)+0x90 in a.cu:2
    and Read access at scale(float *)+0x100 in a.cu:3 [508 hazards]
    and Read access at scale(float *)+0x120 in a.cu:3 [4 hazards]
"""


@pytest.fixture
def parse(folder):
    (folder / "src").mkdir()
    (folder / "src/a.cu").write_text(SOURCE)
    project = scan(folder, [Path("src/a.cu")], [])
    return lambda *records: sanitizer_log.findings(log(*records), project)


@pytest.mark.parametrize(
    ("at", "caller", "line"),
    [
        ("put(float *, int)+0x70 in a.cu:2", " scale(float *)+0x30 in a.cu:3", 2),
        ("put(float *, int)+0x70 in /x in y/src/a.cu:2", "scale(float *)+0x30 in /z/src/a.cu:3", 2),
        ("0x70 in /x/src/a.cu:2:put(float *, int)", "/x/src/a.cu:3:scale(float *) [0x30]", 2),
        ("atomicAdd(float *, float)+0x70 in atomics.hpp:84", " scale(float *)+0x30 in a.cu:3", 3),
    ],
)
def test_each_versions_places_lead_to_the_users_line(parse, at, caller, line):
    (finding,) = parse(overrun(232, at, caller))
    assert (finding.kernel, str(finding.place)) == ("scale", f"src/a.cu:{line}")
    assert finding.place.text == SOURCE.splitlines()[line - 1]


@pytest.mark.parametrize(
    ("headline", "detail", "kind"),
    [
        ("Invalid __shared__ read of size 8 bytes", "Address 0x4 is misaligned", "misaligned read"),
        ("Invalid __global__ atomic of size 4 bytes", "is out of bounds", "out-of-bounds atomic"),
        ("Uninitialized __global__ memory read of size 4 bytes", "", "uninitialised read"),
        ("Barrier error detected. Divergent thread(s) in block.", "", "divergent barrier"),
        ("Malloc/Free error encountered : Double free", "", "malloc/free error encountered"),
        ("A fault of some later version", "", "a fault of some later version"),
    ],
)
def test_each_kind_of_fault(parse, headline, detail, kind):
    where = "    at scale(float *)+0x70\n    by thread (31,0,0) in block (1,0,0)"
    (finding,) = parse(f"{headline}\n{where}\n    {detail}", "ERROR SUMMARY: 1 error")
    assert (finding.severity, finding.kind, finding.kernel) == ("error", kind, "scale")
    assert (finding.block, finding.thread, finding.place) == ((1, 0, 0), (31, 0, 0), None)


def test_errors_past_the_print_limit_are_mentioned(parse):
    summary = "ERROR SUMMARY: 4000 errors were not printed. Use --print-limit option"
    assert "4,000 more errors" in parse(overrun(0), summary)[-1].message


def access(detail, at="scale(float *)+0x70 in a.cu:3"):
    return f"Invalid __global__ read of size 4 bytes\n    at {at}\n    by thread (0,0,0)\n{detail}"


def outside(distance):
    nearest = "the nearest allocation at 0x7f0000000000 of size 512 bytes"
    return f"    Access at 0x5000 is out of bounds\n    and is {distance} {nearest}"


@pytest.mark.parametrize(
    ("record", "kind", "cure"),
    [
        (access(outside("40,000,000,000,000 bytes before")), "read through a bad pointer", "host"),
        (access("    Address 0x8 is out of bounds"), "read through a bad pointer", "null"),
        (access(outside("17,179,868,669 bytes after")), "out-of-bounds read", "below zero"),
        (access(outside("inside")), "out-of-bounds read", "past the end"),
        (access("    Address 0x7f0000000000 is out of bounds"), "out-of-bounds read", "index"),
        (access(outside("2,049 bytes after")), "out-of-bounds read", "not freed"),
        (access(outside("1 bytes after"), "misaligned(int)+0x10"), "out-of-bounds read", "size."),
        (
            "Potential invalid __shared__ read of size 4 bytes\n    at scale(float *)+0x70\n"
            "    Address 0x400 is located in a block that might have already exited",
            "potential invalid __shared__ read",
            "might have already exited",
        ),
    ],
)
def test_the_cure_fits_the_cause(parse, record, kind, cure):
    (finding,) = parse(record)
    assert finding.kind == kind and cure in finding.message


def test_a_race_keeps_each_of_its_places_and_calls_no_function_a_kernel(parse):
    headline = "Error: Race reported between Write access at put(float *, int)+0x9 in a.cu:2"
    among_writers = (
        f"{headline}\n    and Write access at put(float *, int)+0x9 in a.cu:2 [4 hazards]"
    )
    assert parse(among_writers)[0].kernel is None
    found = parse(
        f"{among_writers}\n    and Read access at scale(float *)+0x1 in a.cu:3 [9 hazards]"
    )
    assert [(each.kernel, each.other_place.line, each.count) for each in found] == [
        ("scale", 2, 4),
        ("scale", 3, 9),
    ]


def test_a_failed_malloc_in_a_kernel_is_a_warning(parse):
    record = (
        "Malloc/Free Warning encountered : Device-side malloc failed\n    at scale(float *)+0x7"
    )
    assert [each.severity for each in parse(record)] == ["warning"]


def test_two_reasons_on_one_line_are_both_kept(parse):
    start = (
        "Potential invalid __shared__ read of size 4 bytes\n    at put(float *, int)+0x7 in a.cu:2"
    )
    found = parse(f"{start}\n    Not entered yet", f"{start}\n    Already exited")
    assert [(each.kernel, each.message[-8:]) for each in found] == [
        (None, "red yet."),
        (None, " exited."),
    ]


def test_a_place_in_the_headline_is_read(parse):
    (finding,) = parse("Deadlock detected in Cuda::barrier wait at scale+0x11 in a.cu:3")
    assert (finding.kind, finding.place.line) == ("deadlock detected in cuda::barrier wait", 3)


def copy(frame="    Host Frame: main [0x8d3e] in a.cu:4"):
    return f"""\
Host API memory access error at host access to 0x7f0000000000 of size 256 bytes
    Uninitialized access at 0x7f0000000080 on access by cudaMemcpy source
    Saved host backtrace up to driver entry point at error
    Host Frame: copy [0x1] in util.h:9
{frame}
"""


@pytest.mark.parametrize(
    "frame", ["    Host Frame: main [0x8] in a.cu:4", "    Host Frame:main in /x/src/a.cu:4 [0x8]"]
)
def test_a_copy_of_unwritten_bytes_is_a_warning_with_its_line(parse, frame):
    (finding,) = parse(copy(frame))
    assert (finding.severity, str(finding.place)) == ("warning", "src/a.cu:4")


class TestInACell:
    @pytest.fixture(autouse=True)
    def needs_nvcc(self):
        need("nvcc")

    @pytest.mark.slow
    def test_the_real_tool_without_a_gpu_is_not_taken_for_a_clean_run(self, notebook):
        need("compute-sanitizer")
        need_no_gpu()
        error = notebook.fails(CELL).error
        assert "checked nothing" in error and "--target cpu" in error

    def test_a_missing_tool(self, notebook, without_tools):
        assert "pip install nvidia-cuda-sanitizer-api" in notebook.fails(CELL).error

    def test_an_error_fails_the_cell_with_its_repeats_folded(self, notebook, stand_in):
        memcheck = log(overrun(232), overrun(233), "ERROR SUMMARY: 2 errors")
        calls = stand_in("compute-sanitizer", log={"memcheck": memcheck}, returncode=86)
        text = notebook.fails(CELL).text

        assert "out-of-bounds write in kernel `scale` (2 times)" in text
        assert "src/a.cu:2" in text and "x[i] = 1;" in text
        assert "block (3, 1, 0), thread (232, 0, 0)" in text
        assert "4,000 bytes, and the address is 1 byte after it" in text
        assert len(calls()) == 1 and "86" not in text

    @pytest.mark.slow
    def test_a_race_is_sought_once_memory_is_clean(self, notebook, stand_in):
        stand_in("compute-sanitizer", log={"racecheck": log(race("Error"))})
        notebook.ok(CELL.replace("--result", "--no-raise-error --result"))
        (finding,) = notebook.variables["run"].findings
        assert (finding.kind, finding.count) == ("shared-memory race", 512)
        assert (finding.place.line, finding.other_place.line) == (2, 3)

    def test_a_warning_passes_and_the_output_shows_once(self, notebook, stand_in):
        summary = "RACECHECK SUMMARY: 1 hazard displayed (0 errors, 1 warning)"
        calls = stand_in("compute-sanitizer", log={"racecheck": log(race("Warning"), summary)})
        shown = notebook.ok(CELL)
        assert "Warning: shared-memory race" in shown.text
        assert shown.stdout.count("program output") == 1
        assert [call[1] for call in calls()] == ["memcheck", "racecheck", "synccheck", "initcheck"]
        assert all("--launch-timeout 0" in " ".join(call) for call in calls())

    @pytest.mark.slow
    @pytest.mark.parametrize(
        ("memcheck", "expected"),
        [
            (log("Some new complaint", "ERROR SUMMARY: 1 error"), "Some new complaint"),
            (log("Error: Device not supported.", "ERROR SUMMARY: 1 error"), "checked nothing"),
            ("", "without a verdict"),
            (
                log("Error: Failed to initialize WDDM debugger interface."),
                "EnableDebuggerInterface",
            ),
            (log(race("Warning"), "RACECHECK SUMMARY: 9 hazards (2 errors)"), "found errors"),
            (log("The tool will be disabled.", "ERROR SUMMARY: 0 errors"), "checked nothing"),
            (log("Internal Sanitizer Error: Unable to allocate enough memory"), "out of memory"),
        ],
    )
    def test_a_log_that_is_not_understood_never_passes(
        self, notebook, stand_in, memcheck, expected
    ):
        stand_in("compute-sanitizer", log={"memcheck": memcheck})
        assert expected in notebook.fails(CELL).error

    @pytest.mark.slow
    def test_a_copy_of_unwritten_bytes_passes(self, notebook, stand_in):
        stand_in("compute-sanitizer", log={"initcheck": log(copy(), "ERROR SUMMARY: 1 error")})
        assert "Warning: uninitialised memory in a copy" in notebook.ok(CELL).text

    @pytest.mark.slow
    def test_a_flood_of_copies_hides_no_kernels_read(self, notebook, stand_in):
        flood = log(copy(), "ERROR SUMMARY: 9 errors", "ERROR SUMMARY: 8 errors were not printed.")
        calls = stand_in("compute-sanitizer", log={"initcheck": flood})
        notebook.ok(CELL)
        assert calls()[-1][1:4] == ["initcheck", "--check-api-memory-access", "no"]

    @pytest.mark.slow
    def test_an_unknown_error_beside_a_warning_fails(self, notebook, stand_in):
        both = log(copy(), "Some new complaint\n    in detail", "ERROR SUMMARY: 2 errors")
        stand_in("compute-sanitizer", log={"initcheck": both})
        assert "    in detail" in notebook.fails(CELL).error

    def test_an_unknown_remark_beside_an_error_is_shown(self, notebook, stand_in):
        both = log(overrun(0), "Some new complaint", "ERROR SUMMARY: 2 errors")
        stand_in("compute-sanitizer", log={"memcheck": both})
        assert "Some new complaint" in notebook.fails(CELL).text

    @pytest.mark.slow
    def test_an_unknown_remark_is_shown(self, notebook, stand_in):
        remark = log("Warning: something new", "ERROR SUMMARY: 0 errors")
        stand_in("compute-sanitizer", log={"memcheck": remark})
        text = notebook.ok(CELL).text
        assert "something new" in text and "no errors" not in text

    def test_checks_that_cannot_run_are_a_note(self, notebook, stand_in):
        refusal = log("Error: CUDA Dynamic Parallelism is not supported by the selected tool")
        stand_in("compute-sanitizer", log={"racecheck": refusal})
        assert "only memory use was checked" in notebook.ok(CELL).stderr

    @pytest.mark.slow
    @pytest.mark.parametrize(
        ("crash", "words"), [("__builtin_trap();", "SIGILL"), ("", "crashed in host code")]
    )
    def test_a_crash_on_the_host(self, notebook, stand_in, crash, words):
        crashed = log("Error: process didn't terminate successfully", "ERROR SUMMARY: 0 errors")
        stand_in("compute-sanitizer", log={"memcheck": crashed}, returncode=0)
        assert words in notebook.fails(CELL.replace("puts(", f"{crash} puts(")).error

    @pytest.mark.slow
    @pytest.mark.parametrize("guard_saw_it", [False, True])
    def test_a_failed_assert(self, notebook, stand_in, guard_saw_it):
        record = "Warp assert\n    at __assertfail+0x10\n    by thread (5,0,0) in block (0,0,0)"
        fault = {"event": "fault", "code": 710, "name": "cudaErrorAssert", "text": "assert"}
        events = [{"event": "suspect", "kernel": "scale"}, fault] if guard_saw_it else []
        memcheck = log(record, "ERROR SUMMARY: 1 error")
        stand_in("compute-sanitizer", log={"memcheck": memcheck}, events=events)
        text = notebook.fails(CELL).text
        assert "assert conditions was false" in text and "__assertfail" not in text
        assert ("Kernel `scale` failed" in text) == guard_saw_it
