"""A read of unwritten memory is reported if its value is used, and not if it is dropped."""

import pytest
from support.cases import case_named, cases_in, correct_cases_in, run_case, run_cases
from support.tools import need

pytestmark = pytest.mark.slow

CASES = cases_in("unwritten")

# Clang does not announce a comparison of floats.
HIDDEN_BY_CLANG = {"maximum_takes_the_tail"}
# --sanitize counts every unwritten read of global memory.
READS_GLOBAL = {"global_halo", "dropped_by_loaded_mask", "index_only_where_valid"}


@pytest.mark.parametrize(
    ("case", "compiler"),
    [(case, "g++") for case in CASES]
    + [(case, "clang++") for case in CASES if case.name not in HIDDEN_BY_CLANG],
    ids=str,
)
def test_only_a_use_is_a_warning(notebook, on_cpu, case, compiler):
    run = run_case(notebook, case, f"-ccbin={need(compiler)}")
    expected = [case.marks["found"]] if "found" in case.marks else []
    assert [(finding.place.line, finding.kind) for finding in run.findings] == expected
    assert run.failure is None, run.output


@pytest.mark.parametrize("case", [e for e in CASES if e.name not in READS_GLOBAL], ids=str)
def test_only_a_use_of_shared_memory_fails_under_sanitize(notebook, on_cpu, case):
    run = run_case(notebook, case, "--sanitize")
    assert bool(run.failure) == ("found" in case.marks), run.output


def test_sanitize_warns_only_of_a_read_that_happens(notebook, on_cpu):
    names = ["unchecked_blocks_initialise", "library_writes_zero", "unwritten_values_are_dropped"]
    run = run_cases(notebook, [case_named("unwritten", name) for name in names], "--sanitize")
    found = [(each.severity, each.kind, each.kernel) for each in run.findings]
    assert found == [("warning", "unused read of uninitialised memory", "sum_staged")]


@pytest.mark.gpu
def test_the_correct_cases_pass_on_a_gpu(notebook):
    run = run_cases(notebook, correct_cases_in("unwritten"), "--target gpu")
    assert (run.findings, run.failure) == ((), None), run.output
