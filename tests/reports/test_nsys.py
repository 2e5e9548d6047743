"""-l nsys through the real Nsight Systems, which traces the host even without a GPU."""

import sqlite3
from contextlib import closing

import pytest
from reports.pages import assert_same_facts, flat
from support.tools import data_frame, need

from nvcc_plugin.inspection import tools

PROGRAM = """
#include <cstdio>
#include <cstdlib>
#include <unistd.h>
int main(int count, char** words) {
  for (int i = 0; i < 3; ++i) usleep(20000);
  puts("program output");
  return count > 1 ? atoi(words[1]) : 0;
}
"""

# The parts of nsys's documented SQLite export that its CUDA summaries read.
GPU_TRACE = """
CREATE TABLE StringIds (id, value);
INSERT INTO StringIds VALUES (1, 'void scale<float>(T1 *, int)'), (2, 'cudaMemcpy_v3020');
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL
    (start, end, demangledName, shortName, gridX, gridY, gridZ, blockX, blockY, blockZ);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES
    (0, 3000, 1, 1, 40960, 2, 1, 256, 1, 1), (5000, 10000, 1, 1, 40960, 2, 1, 256, 1, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, nameId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (0, 2000000, 2);
CREATE TABLE ENUM_CUDA_MEMCPY_OPER (id, label);
INSERT INTO ENUM_CUDA_MEMCPY_OPER VALUES (1, 'Host-to-Device');
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, bytes, copyKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (0, 1000000, 8000000, 1);
"""


@pytest.fixture(autouse=True)
def needs_nsys():
    if not tools.locate("nsys"):
        pytest.skip("needs nsys, or a Nsight Compute that carries it")


def cell(options):
    need("nvcc")
    return f"%%cuda --target gpu --result run -p -l nsys {options}{PROGRAM}"


@pytest.mark.slow
def test_a_real_trace_with_the_users_options(notebook):
    shown = notebook.ok(cell('-a "-t osrt"'))

    profile = notebook.variables["run"].profile
    sleeps = data_frame(profile.activities).set_index("name").loc["usleep"]
    assert sleeps["count"] == 3 and sleeps.total_seconds >= 0.06
    assert shown.stdout == "program output\n"
    assert "The trace holds no kernels" in shown.text
    assert "usleep 3" in flat(notebook.ok(f"%cuda_report {profile.report}").text)
    assert not list(profile.report.parent.glob("*.sqlite"))


@pytest.mark.slow
def test_the_programs_exit_code_survives(notebook):
    assert "code 3" in notebook.fails(cell("--args 3")).error


def test_an_option_that_nsys_refuses(notebook):
    shown = notebook.fails(cell("-a --no-such-option"))
    assert "nsys wrote no report" in shown.error and "no-such-option" in shown.stdout


def test_kernels_copies_and_calls_are_summarised(notebook):
    with closing(sqlite3.connect(notebook.folder / "trace.sqlite")) as database:
        database.executescript(GPU_TRACE)
    (bundle,) = notebook.ok("%cuda_report trace.sqlite").displays

    text = flat(bundle["text/plain"])
    assert "scale<float> 2 40960\N{MULTIPLICATION SIGN}2 256 4 µs 8 µs" in text
    assert "CUDA memcpy Host-to-Device 1 8 MB 8 GB/s 1 ms 1 ms" in text
    assert "cudaMemcpy 1 2 ms 2 ms" in text
    assert_same_facts(bundle)


@pytest.mark.parametrize("name", ["a.nsys-rep", "a.sqlite"])
def test_a_file_that_is_no_trace(notebook, name):
    (notebook.folder / name).write_text("int main() {}\n" * 99)
    assert f"{name} is not a report" in notebook.fails(f"%cuda_report {name}").error
