"""Output and interrupts, mostly through a real kernel."""

import os
import re
import signal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.kernel import Kernel
from support.processes import eventually, is_running
from support.programs import main, prints

from nvcc_plugin.process import Job, checkpoint
from nvcc_plugin.program.output import HEAD_BYTES, LOG_BYTES, TAIL_BYTES, BoundedOutput, LineFilter

pytestmark = pytest.mark.usefixtures("on_cpu")

STUBBORN_FAMILY = main(r"""signal(SIGINT, SIG_IGN); signal(SIGTERM, SIG_IGN);
int ready[2]; pipe(ready);
if (!fork()) { setsid(); if (fork()) _exit(0); printf("%d\n", getpid()); write(ready[1], "x", 1); }
else { char c; read(ready[0], &c, 1); printf("%d\nready\n", getpid()); if (argc > 1) return 0; }
for (;;) pause();""")


def family(cell):
    pids = [int(line) for line in cell.stdout.splitlines()[:2]]
    assert len(set(pids)) == 2
    return pids


def test_a_line_appears_while_the_program_still_runs(either_build, kernel):
    kernel.start(
        "%%cuda\n" + main('puts("a"); while (access("go", F_OK)) usleep(9000); puts("b");')
    )
    assert kernel.wait_for("a\n").stdout == "a\n"
    (kernel.folder / "go").write_text("")
    assert kernel.finish().stdout == "a\nb\n"


def test_a_silent_wait_shows_that_it_is_working_and_then_clears(kernel):
    kernel.start("%%cuda\n" + main('while (access("go", F_OK)) usleep(9000);'))
    kernel.wait_for("Running on the CPU…")
    (kernel.folder / "go").write_text("")
    assert kernel.finish().displays[-1] == {"text/plain": ""}


def test_an_interrupt_ends_the_whole_tree(kernel):
    kernel.start(f"%%cuda\n{STUBBORN_FAMILY}")
    pids = family(kernel.wait_for("ready"))
    kernel.manager.interrupt_kernel()
    cell = kernel.finish()
    assert cell.error.startswith("Interrupted")
    assert not any(map(is_running, pids))
    assert kernel.ok(f"%%cuda\n{prints(1)}").stdout == "1\n"


def test_an_interrupt_ends_the_compilers(either_build, kernel):
    os.mkfifo(kernel.folder / "blocks.h")
    kernel.start('%%cuda --verbose\n#include "blocks.h"')
    with (kernel.folder / "blocks.h").open("wb", buffering=0) as pipe:
        kernel.manager.interrupt_kernel()
        assert kernel.finish().error.startswith("Interrupted")
        with pytest.raises(BrokenPipeError):
            pipe.write(b"nobody reads this")


def test_a_killed_kernel_leaves_no_process(kernel):
    kernel.start(f"%%cuda\n{STUBBORN_FAMILY}")
    pids = family(kernel.wait_for("ready"))
    os.kill(kernel.pid, signal.SIGKILL)
    assert eventually(lambda: not any(map(is_running, pids)))


def test_a_program_that_exits_leaves_no_daemon(notebook):
    cell = notebook.ok(f"%%cuda --args x\n{STUBBORN_FAMILY}")
    assert not any(map(is_running, family(cell)))
    assert "left processes running" in cell.stderr


def test_a_child_that_ends_just_after_its_parent_is_heard(notebook):
    source = main('pid_t me = getpid(); if (!fork()) { while (getppid() == me); puts("child"); }')
    assert notebook.ok(f"%%cuda\n{source}").stdout == "child\n"


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


@pytest.mark.slow
def test_two_gigabytes_of_output_leave_memory_flat(kernel):
    source = main(
        r"""static char line[1 << 16]; memset(line, 'x', sizeof line - 1);
    for (int i = atoi(argv[1]); i > 0; --i) puts(line); puts("the end");""",
        "#include <string.h>",
    )
    kernel.ok(f"%%cuda --args 1\n{source}")
    before = peak_megabytes(kernel.pid)
    cell = kernel.ok(f"%%cuda --args 32768\n{source}")
    assert peak_megabytes(kernel.pid) - before < 30
    assert cell.stdout.endswith("the end\n")
    assert len(cell.stdout) < HEAD_BYTES + TAIL_BYTES + 500
    log = kernel.folder / re.search(r"src/\.runs/\S+\.log", cell.stdout)[0]
    assert log.stat().st_size == LOG_BYTES
    log.unlink()


def test_endless_output_can_be_interrupted(kernel):
    kernel.start("%%cuda\n" + main('for (;;) puts("x");'))
    kernel.wait_for("too long")
    kernel.manager.interrupt_kernel()
    cell = kernel.finish()
    assert cell.error.startswith("Interrupted")
    assert cell.stdout.endswith("x\nx\n")


def test_split_and_bad_characters_and_the_order_of_streams(notebook):
    source = main(r"""write(1, "\xc3", 1); usleep(100000); write(1, "\xa9\xff", 2);
    puts("a"); fputs("b\n", stderr); puts("c");""")
    assert notebook.ok(f"%%cuda\n{source}").stdout == "é\ufffda\nb\nc\n"


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "--name same.cu --compile"])
def test_two_notebooks_in_one_folder_run_their_own_code(kernel, options):
    with Kernel(kernel.folder) as other:
        for number in range(3):
            kernel.start(f"%%cuda {options}\n{prints(number)}")
            other.start(f"%%cuda {options}\n{prints(99)}")
            assert (kernel.finish().stdout, other.finish().stdout) == (f"{number}\n", "99\n")


@given(st.lists(st.integers(0, 150_000), max_size=6))
def test_output_is_whole_or_else_head_tail_and_log(tmp_path_factory, sizes):
    log = tmp_path_factory.mktemp("output") / "log"
    chunks = [bytes([ord("a") + index]) * size for index, size in enumerate(sizes)]
    output = BoundedOutput(lambda text: None, log)
    for chunk in chunks:
        output.write(chunk)
    shown, whole = output.close(), b"".join(chunks).decode()
    if len(whole) <= HEAD_BYTES + TAIL_BYTES:
        assert shown == whole
    else:
        assert shown.startswith(whole[:HEAD_BYTES])
        assert shown.endswith(f"]\n{whole[-TAIL_BYTES:]}")
        assert log.read_text() == whole


@given(st.lists(st.sampled_from([b"=", b"==P", b"x", b"\n", b"\r"])))
def test_hidden_lines_do_not_depend_on_how_output_is_split(chunks):
    kept = bytearray()
    lines = LineFilter(("==P",), kept.extend)
    for chunk in chunks:
        lines.write(chunk)
    lines.close()
    assert kept == re.sub(rb"(?m)^==P[^\n]*\n?", b"", b"".join(chunks))


def test_an_interrupt_is_raised_only_at_a_checkpoint():
    job, reached = Job(), []
    with pytest.raises(KeyboardInterrupt), job.active(), job.deferring_interrupts():
        signal.raise_signal(signal.SIGINT)
        reached.append("before")
        checkpoint()
        reached.append("after")
    assert reached == ["before"]
