"""Compilers that wait for the next edit must change nothing but the time."""

import os
import random
import re
import subprocess
import time
from pathlib import Path

import pytest
from support.kernel import Kernel
from support.programs import prints
from support.tools import need

from nvcc_plugin.cache.location import beside_the_builds

IMPORTS = "from nvcc_plugin.targets.gpu.head_start import schedule, standby"


@pytest.fixture
def kernel(folder, either_toolkit):
    with Kernel(folder) as started:
        started.ok(IMPORTS)
        yield started


def descendants(kernel):
    """The name, state and niceness of each compiler under the kernel."""
    rows = subprocess.check_output(["ps", "-eo", "pid=,ppid=,comm=,stat=,ni="], text=True)
    table = [row.split() for row in rows.splitlines()]
    found = {str(kernel.pid)}
    while more := {row[0] for row in table if row[1] in found} - found:
        found |= more
    return {row[0]: row[2:] for row in table if row[0] in found and "python" not in row[2]}


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def pause_for_typing(kernel, front_ends=("cicc", "cudafe++")):
    def are_waiting():
        rows = descendants(kernel).values()
        names = {name for name, state, _ in rows if state[0] == "S"}
        return names >= set(front_ends) and all(state[0] == "S" for _, state, _ in rows)

    until(are_waiting)
    time.sleep(0.05)


def edit(kernel, source, options=""):
    """The program's output, and whether compilers that had waited built it."""
    cell = kernel.ok(f"%%cuda -v {options}\n{source}")
    return cell.stdout.split("/program\n")[-1], "# started ahead" in cell.stdout


def test_the_next_edit_is_built_by_waiting_compilers(kernel):
    assert edit(kernel, prints(1)) == ("1\n", False)
    for number in (2, 3):
        pause_for_typing(kernel)
        assert {niceness for *_, niceness in descendants(kernel).values()} == {"19"}
        assert edit(kernel, prints(number)) == (f"{number}\n", True)


@pytest.mark.slow
@pytest.mark.parametrize("options", ["--target auto", "-t"])
def test_other_kinds_of_cell_gain_too(kernel, options):
    edit(kernel, prints(1), options)
    pause_for_typing(kernel)
    said = kernel.ok(f"%%cuda -v {options}\n{prints(2)}").stdout
    assert "/program\n2\n" in said and "# started ahead" in said


@pytest.mark.slow
def test_a_module_and_a_saved_file_gain_too(kernel):
    module = "__global__ void k(int* p) {{ *p = {}; }}"
    edit(kernel, module.format(1), "--module m")
    pause_for_typing(kernel, ["cicc"])
    assert edit(kernel, module.format(2), "--module m")[1]
    kernel.ok(f"%%cuda -n main.cu\n{prints('f()', 'int f();')}")
    for number in (1, 2):
        kernel.ok(f"%%cuda -n f.cu\nint f() {{ return {number}; }}")
        cell = kernel.ok("%cuda_run -v")
        assert cell.stdout.endswith(f"\n{number}\n") and ("ahead" in cell.stdout) == (number == 2)
        pause_for_typing(kernel)


@pytest.mark.slow
def test_a_header_that_changes_while_they_wait_is_read_again(kernel):
    Path("n.h").write_text("#define N 1")
    source = '#include "n.h"\n' + prints("N + {}")
    edit(kernel, source.replace("{}", "0"))
    for number, header in ((2, "n.h"), (3, "src/n.h")):
        pause_for_typing(kernel)
        Path(header).write_text(f"#define N {number}")
        assert edit(kernel, source.replace("{}", f"{number}0")) == (f"{number}{number}\n", False)


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "-include level.h", "-DLEVEL=__INCLUDE_LEVEL__"])
def test_the_body_stays_the_main_file(kernel, options):
    Path("level.h").write_text("#define LEVEL __INCLUDE_LEVEL__")
    source = '#include "level.h"\n' * (not options) + prints("LEVEL + {}")
    for number in "12":
        assert edit(kernel, source.replace("{}", number), options)[0] == f"{number}\n"
        time.sleep(2)


@pytest.mark.slow
def test_a_warning_for_the_main_file_alone_is_not_lost(kernel):
    options = "-Xcompiler -Wunused-macros"
    edit(kernel, prints(1), options)
    time.sleep(2)
    assert (
        '"UNUSED" is not used' in kernel.ok(f"%%cuda {options}\n{prints(1)}\n#define UNUSED").text
    )


@pytest.mark.slow
def test_a_licence_above_the_includes_costs_no_head_start(kernel):
    source = "// Licence\n" * 12 + '#include <stdio.h>\nint main() {{ puts("{}"); }}'
    edit(kernel, source.format(1))
    pause_for_typing(kernel)
    said = kernel.ok(f"%%cuda -v\n{source.format(2)}").stdout
    assert said.count("# started ahead") == 4


@pytest.mark.slow
def test_a_kept_programs_debug_lines_name_its_own_text(kernel):
    kernel.ok(f"%%cuda -g --result kept\n{prints(41)}")
    kernel.ok(f"%%cuda -g\n{prints(2)}")
    program = Path(kernel.ok("print(kept.binary)").stdout.strip()).read_bytes()
    names = {each.decode() for each in re.findall(rb"cell-\w+\.cu\b", program)}
    assert names and all("41" in Path("src/.cells", each).read_text() for each in names)


@pytest.mark.slow
def test_they_stand_still_while_any_cell_runs_and_end_with_the_kernel(folder, either_toolkit):
    with Kernel(folder) as kernel:
        edit(kernel, prints(1))
        pause_for_typing(kernel)
        kernel.start("import time; print('timing', flush=True); time.sleep(2)")
        kernel.wait_for("timing")
        waiting = descendants(kernel)
        assert waiting and all(state[0] == "T" for _, state, _ in waiting.values())
        os.kill(kernel.pid, 9)
    until(lambda: not any(is_running(pid) for pid in waiting))


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state[:1] not in ("", "Z")


@pytest.mark.slow
def test_they_end_when_the_notebook_is_idle(kernel):
    kernel.ok("schedule.IDLE_SECONDS = 3")
    edit(kernel, prints(1))
    until(lambda: descendants(kernel))
    until(lambda: not descendants(kernel))


@pytest.mark.slow
def test_none_starts_when_memory_is_short_or_outside_a_kernel(kernel, notebook):
    kernel.ok("standby.free_memory_bytes = lambda: 1 << 30")
    for each in (kernel, notebook):
        edit(each, prints(1))
        time.sleep(2)
        assert edit(each, prints(2 + (each is kernel))) == (f"{2 + (each is kernel)}\n", False)


@pytest.mark.slow
def test_a_fork_of_the_kernel_neither_holds_them_up_nor_ends_them(kernel):
    edit(kernel, prints(1))
    pause_for_typing(kernel)
    kernel.ok("import multiprocessing as mp; pool = mp.get_context('fork').Pool(1)")
    assert edit(kernel, prints(2)) == ("2\n", True)


@pytest.mark.slow
def test_a_front_end_that_does_not_wait_is_not_believed(kernel):
    source = "#pragma nv_diag_suppress 20200\n"
    Path("quiet.h").write_text(source)
    cell = '#include "quiet.h"\n' + prints("{}", "__global__ void k() { }")
    for number in (1, 2, 3):
        assert edit(kernel, cell.replace("{}", str(number)))[0] == f"{number}\n"
        time.sleep(2)
    assert not descendants(kernel)


@pytest.mark.slow
def test_a_head_start_that_differs_from_nvcc_is_given_up(folder, either_toolkit, monkeypatch):
    monkeypatch.setenv("NVCC_PLUGIN_CACHE_DIR", str(folder.parent / "cache"))
    with Kernel(folder) as kernel:
        kernel.ok(IMPORTS)
        kernel.ok("f = standby.body_of; standby.body_of = lambda *a: f(*a).replace('22', '99')")
        edit(kernel, prints(11))
        pause_for_typing(kernel)
        assert edit(kernel, prints(22)) == ("22\n", True)
        time.sleep(2)
        assert edit(kernel, prints(221)) == ("221\n", False)


class Program:
    """A cell that random edits keep changing, and sometimes break."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.parts = dict.fromkeys(self.CHOICES, 0)

    CHOICES = {  # noqa: RUF012
        "flags": ["", "-O3", "-DSCALE=7", "--use_fast_math", "-lineinfo", "-rdc=true", "-G"],
        "includes": [
            "",
            "#include <vector>",
            '#include "own.h"',
            "#define NDEBUG\n#include <cmath>",
        ],
        "macro": ["#define STEP(x) (x + 1)", "#define STEP(x) (x * __LINE__ + __COUNTER__)"],
        "lines": ["", "\n", "// a comment\n\n", "/* two\nlines */"],
        "linkage": ["", "static", "template <int = 1>"],
        "constant": ["1", "2", "300", "4000"],
        "body": [
            "p[0] = STEP(kConstant);",
            "p[threadIdx.x] = sinf(p[1]) / SCALE;",
            "int unused; p[2] = hidden;",
            'assert(p[0] > 0); printf("%s\\n", __FILE__);',
            "__shared__ float s[64];\n s[threadIdx.x] = p[3];\n __syncthreads(); p[0] = s[1];",
        ],
        "host": ["total += 1;", "total *= __LINE__;", 'puts(R"(\n#if 0\nraw\n#endif\n)");'],
        "error": [
            "",
            "",
            "",
            "nope;",
            "{",
            "#error stop",
            "__device__ int f() { return getchar(); }",
        ],
    }

    def edited(self):
        # Most edits are below the includes, as most real ones are.
        weights = [1, 1, 2, 2, 2, 3, 5, 3, 3 if not self.parts["error"] else 20]
        (name,) = self.random.choices(list(self.CHOICES), weights)
        self.parts[name] = self.random.randrange(len(self.CHOICES[name]))
        part = {name: self.CHOICES[name][index] for name, index in self.parts.items()}
        source = f"""#include <cstdio>
{part["includes"]}
#include <cassert>
#ifndef SCALE
#define SCALE 3
#endif
{part["macro"]}
constexpr int kConstant = {part["constant"]};{part["lines"]}
namespace {{ __device__ float hidden; }}
{part["linkage"]} __global__ void k(float* p) {{ {part["body"]} }}
int main(int count, char**) {{
  int total = STEP(kConstant); {part["host"]}
  if (count > 9) k<<<1, 1>>>(0);
  printf("%d\\n", total);
}}
{part["error"]}
"""
        return part["flags"], source


def outcome(kernel, options, source):
    """The messages, the program's output, and its PTX and cubins as they are embedded."""
    cell = kernel.run(f"%%cuda -v --result r {options}\n{source}")
    messages = [cell.error, *(bundle["text/plain"] for bundle in cell.displays)]
    messages = [each for each in messages if each and not re.search(r"… \d+ s$", each)]
    if cell.error:
        return "# started ahead" in cell.stdout, messages
    binary = kernel.ok("print(r.binary)").stdout.strip()
    section = "__nv_relfatbin" if "-rdc" in options else ".nv_fatbin"
    subprocess.run([need("objcopy"), "--dump-section", f"{section}=code", binary, "x"], check=True)
    code = Path("code").read_bytes()
    # Each fatbin gives its own length. Plain nvcc adds one of its own for the device link.
    fatbins = []
    while code:
        size = 16 + int.from_bytes(code[8:16], "little")
        fatbins, code = [*fatbins, code[:size]], code[size:].lstrip(b"\0")
    ours = fatbins[0] if "-rdc" in options else max(fatbins, key=len)
    return "# started ahead" in cell.stdout, [messages, cell.stdout.split("/program\n")[-1], ours]


@pytest.mark.parametrize(
    ("seed", "edits"), [(1, 3), pytest.param(2, 30, marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_random_edits_give_what_plain_nvcc_gives(kernel, seed, edits):
    Path("own.h").write_text("#pragma once\nstruct Own {};")
    program, ahead = Program(seed), 0
    with Kernel(Path.cwd()) as other:
        for _ in range(edits):
            flags, source = program.edited()
            was_ahead, ours = outcome(kernel, flags, source)
            assert ours == outcome(other, f"{flags} --plain", source)[1], source
            pause_for_typing(kernel)
            ahead += was_ahead
    assert ahead >= edits // 3


@pytest.mark.slow
def test_an_edit_inside_a_kernel_reuses_the_hosts_code(notebook, either_toolkit):
    def compiles_host(value, number=1):
        source = prints(number, f"__global__ void k(int* p) {{ *p = {value}; }}")
        cell = notebook.ok(f"%%cuda -v\n{source}")
        assert cell.stdout.endswith(f"\n{number}\n")
        return " -S " in cell.stdout or "cudafe1.cpp -o" in cell.stdout

    assert compiles_host(1)
    compiles_host(2)
    assert not compiles_host(3) and compiles_host(3, number=2)


@pytest.mark.slow
def test_edits_leave_no_processes_files_or_descriptors_behind(folder, monkeypatch):
    need("nvcc")
    monkeypatch.setenv("NVCC_PLUGIN_TARGET", "gpu")
    monkeypatch.setenv("NVCC_PLUGIN_CACHE_DIR", str(folder.parent / "cache"))
    counts = []
    with Kernel(folder) as kernel:
        for number in range(12):
            kernel.ok(f"%%cuda\n{prints(number)}")
            if number % 3 == 2:  # The others come at once, and cut a start short.
                pause_for_typing(kernel)
                held = (Path(f"/proc/{kernel.pid}/fd"), beside_the_builds("head-starts"))
                counts.append([len(descendants(kernel)), *(len(list(e.iterdir())) for e in held)])
            else:
                time.sleep(0.1 * (number % 4))
    assert counts[1:] == counts[:-1]
