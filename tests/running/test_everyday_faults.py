"""Mishaps that must not pass in silence, nor be blamed on the wrong thing."""

import pytest
from support.programs import VECTOR_ADD, VECTOR_ADD_OUTPUT, main, prints
from support.tools import has_gpu

# As on a full disk, every write to a file fails.
CANNOT_WRITE = main(
    "signal(SIGXFSZ, SIG_IGN); rlimit none = {}; setrlimit(RLIMIT_FSIZE, &none); k<<<1, 2000>>>();",
    "#include <sys/resource.h>\n__global__ void k() {}",
)
READS = main(
    """int n = 7;
    if (argc > 1) fscanf(fopen(argv[1], "r"), "%d", &n);
    if (argc == 1) scanf("%d", &n);
    printf("%d\\n", n);"""
)


@pytest.mark.parametrize("options", ["", pytest.param("--sanitize", marks=pytest.mark.slow)])
def test_a_lost_event_fails_the_cell(notebook, on_cpu, options):
    cell = notebook.fails(f"%%cuda {options}\n{CANNOT_WRITE}")
    assert "could not record" in cell.error and "free space" in cell.error
    assert "no errors" not in cell.text


@pytest.mark.slow
def test_a_cell_that_passes_writes_nothing_to_stderr(kernel):
    """nbgrader would give it no marks."""
    line = "%%cuda --target auto -o unused --args $nothing"
    cell = kernel.ok(f"{line}\n#warning take <care>\n{VECTOR_ADD}")
    assert (cell.stdout, cell.stderr) == (VECTOR_ADD_OUTPUT, "")
    assert all(words in cell.text for words in ("was ignored", "take <care>", "left as typed"))
    assert "<care>" not in "".join(each.get("text/html", "") for each in cell.displays)
    failed = kernel.fails("%%cuda --target cpu --args missing.txt\n" + READS)
    assert max(map(len, failed.error.splitlines())) <= 88


def test_the_notice_of_the_cpu_is_not_on_stderr(notebook):
    cell = notebook.ok(f"%%cuda\n{VECTOR_ADD}")
    assert cell.stderr == "" and ("ran on the CPU" in cell.text) != has_gpu()


def test_reading_with_no_input_gets_a_note(notebook, on_cpu):
    assert "--interactive" in notebook.ok(f"%%cuda\n{READS}").text
    assert notebook.ok(f"%%cuda --stdin 5\n{READS}").text.strip() == "5"


def test_a_crash_names_its_line(notebook, either_build):
    error = notebook.fails(f"%%cuda --args missing.txt\n{READS}").error
    assert "SIGSEGV at line 8" in error and "fscanf(fopen" in error
    assert "what fopen returns" in error and "cudaMalloc" not in error


@pytest.mark.quick_cases(1)
def test_an_upper_case_suffix_is_built(notebook, either_build):
    source = prints(4, "__global__ void k() {}")
    assert notebook.ok(f"%%cuda --name KERNEL.CU --compile\n{source}").stdout == "4\n"
    assert notebook.ok("%cuda_run").stdout.endswith("KERNEL.CU\n4\n")


def test_an_unreadable_list_of_saved_files_loses_nothing(notebook):
    notebook.ok("%%cuda --name a.cuh\nint a;")
    for text in ('{"version":1e999}', "[" * 100_000):
        (notebook.folder / "src/.saved.json").write_text(text)
        assert "cannot be read. Delete it" in notebook.fails("%%cuda --name a.cuh\nint b;").error
        assert (notebook.folder / "src/a.cuh").read_text() == "int a;\n"


def test_a_dangling_link_whose_target_appears_is_a_change(notebook, on_cpu, tmp_path):
    (notebook.folder / "k.cuh").write_text("#define K 1\n")
    (notebook.folder / "src").mkdir()
    (notebook.folder / "src/k.cuh").symlink_to(tmp_path / "later.cuh")
    cell = "%%cuda\n" + prints("K", '#include "k.cuh"')
    assert notebook.ok(cell).stdout == "1\n"
    (tmp_path / "later.cuh").write_text("#define K 2\n")
    assert notebook.ok(cell).stdout == "2\n"


def test_the_cpu_target_refuses_a_flag_that_nvcc_would(notebook, on_cpu):
    assert "-arch=" in notebook.fails(f"%%cuda -arcsm_70\n{prints(1)}").error
    assert "-arch=sm_75" in notebook.fails(f"%%cuda -arch sm70\n{prints(1)}").error
    assert "-Xcompiler -Wall" in notebook.ok(f'%%cuda -c "-Wall"\n{prints(1)}').text
    assert "no flag -arcsm_70" in notebook.fails(f'%%cuda -c "-arcsm_70"\n{prints(1)}').error


def test_a_full_device_heap_is_named(notebook, on_cpu):
    kernel = "__global__ void k(bool use) { int* p = (int*)malloc(9 << 20); if (use) *p = 1; }"
    source = main("k<<<1, 1>>>(argc > 1);", kernel.replace("int* p", "volatile int* p"))
    assert "cudaLimitMallocHeapSize" in notebook.ok(f"%%cuda\n{source}").text
    cell = notebook.fails(f"%%cuda --args use\n{source}")
    assert cell.text.count("8,388,608 bytes ran out") == 1 and "cudaMalloc" not in cell.text
