import re
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tools import REPOSITORY

from nvcc_plugin.common.helper import OptionError, Options, options_help, parse
from nvcc_plugin.common.option_table import MAGICS
from nvcc_plugin.common.words import split_words


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("-arch=sm_75", {"compiler_args": ("-arch=sm_75",)}),
        ("-arch sm_75 -t", {"compiler_args": ("-arch", "sm_75"), "timeit": True}),
        ("-lcurand", {"compiler_args": ("-lcurand",)}),
        ("-l curand", {"compiler_args": ("-l", "curand")}),
        ("-l nsys -p", {"profiler": "nsys", "profile": True}),
        ("-lnsys", {"profiler": "nsys"}),
        ('-c "-l curand"', {"compiler_args": ("-l", "curand")}),
        ("-c '-DA=1 -O2'", {"compiler_args": ("-DA=1", "-O2")}),
        ("-c -DA=1", {"compiler_args": ("-DA=1",)}),
        ("-c -arch sm_80", {"compiler_args": ("-arch", "sm_80")}),
        ("-c -g", {"compiler_args": ("-g",)}),
        ("--compiler-args=-O3 -c -w", {"compiler_args": ("-O3", "-w")}),
        ("""-c '-DS="hi"'""", {"compiler_args": ('-DS="hi"',)}),
        ("""-c "-I 'my dir'" """, {"compiler_args": ("-I", "my dir")}),
        ("-g -G -lineinfo -std=c++20", {"compiler_args": ("-g", "-G", "-lineinfo", "-std=c++20")}),
        ("-Xptxas -v", {"compiler_args": ("-Xptxas", "-v")}),
        ("--use_fast_math libx.a", {"compiler_args": ("--use_fast_math", "libx.a")}),
        ("-n a.cu -c true", {"name": "a.cu", "compile": True}),
        ("-n a.cu -c False", {"name": "a.cu"}),
        ("-c 1 -n a.cu", {"name": "a.cu", "compile": True}),
        ("-n a.cu -c", {"name": "a.cu", "compile": True}),
        ("--compile -n a.cu", {"name": "a.cu", "compile": True}),
        ("--name a.cu --compile false", {"name": "a.cu"}),
        ("--compile=True", {"compile": True}),
        ('--name "my file.cu"', {"name": "my file.cu"}),
        ('-a "--set full" -t', {"profiler_args": ("--set", "full"), "timeit": True}),
        ("-a --set full -c 3", {"profiler_args": ("--set", "full", "-c", "3")}),
        ("-tp", {"timeit": True, "profile": True}),
        ("--time", {"timeit": True}),
        ("--arch 8.6", {"arch": "sm_86"}),
        ("""--args "-n 'a b'" """, {"args": ("-n", "a b")}),
        ("--args --", {"args": ("--",)}),
        (r"--stdin '-1\n2'", {"stdin": "-1\n2"}),
        ("--in x k --out y,z -t", {"inputs": ("x", "k"), "outputs": ("y", "z"), "timeit": True}),
        ("-t # don't mind this", {"timeit": True}),
    ],
)
def test_line_gives_options(line, expected):
    assert parse("cuda", line) == Options(**expected)


@pytest.mark.parametrize(
    ("magic", "line", "message"),
    [
        ("cuda", "--sanitise", "Did you mean --sanitize"),
        ("cuda", "-fopenmp", "-Xcompiler -fopenmp"),
        ("cuda", "--rare-flag", '-c "--rare-flag"'),
        ("cuda", "-n x.cu --group g", "%%cuda_group_save"),
        ("cuda", "-i x -o y", "--in and --out"),
        ("cuda", "--args 10 20", "in quotes"),
        ("cuda", "--launcher mpirun -n 2", "in quotes"),
        ("cuda", "-p -l nvprof", "invalid choice"),
        ("cuda", "a.cu", "--name a.cu"),
        ("cuda", "--target tpu", "invalid choice"),
        ("cuda", "--timeout nan", "above 0"),
        ("cuda", "--result 1x", "Python variable"),
        ("cuda", "--name", "needs a value"),
        ("cuda", '-c "-O3', "never closed"),
        ("cuda", "--stdin a --stdin-file b", "not allowed with argument --stdin"),
        ("cuda_group_run", "", "needs -g"),
        ("cuda_info", "-O3", "Unknown option"),
    ],
)
def test_bad_line_says_why(magic, line, message):
    with pytest.raises(OptionError, match=re.escape(message)):
        parse(magic, line)


def test_g_is_a_group_only_on_the_group_magics():
    assert parse("cuda_group_run", "-g blur -G") == Options(group="blur", compiler_args=("-G",))


def test_files_end_a_list_of_variables():
    assert parse("cuda_run", "--in x a.cu") == Options(inputs=("x",), files=("a.cu",))


def test_c_replaces_the_default_and_bare_flags_add_to_it():
    defaults = Options(compiler_args=("-O1",))
    assert parse("cuda", "-c -O2", defaults).compiler_args == ("-O2",)
    assert parse("cuda", "-DA", defaults).compiler_args == ("-O1", "-DA")


def test_a_default_neither_runs_a_saved_cell_nor_fights_the_line():
    defaults = Options(timeit=True, stdin_file="in.txt")
    assert parse("cuda", "-n a.h --stdin x", defaults) == Options(name="a.h", stdin="x")
    assert parse("cuda", "-n a.cu --compile", defaults).timeit


FLAGS = sorted({flag for options in MAGICS.values() for each in options for flag in each.flags})
PIECES = st.sampled_from([*FLAGS, "-", "--", "=", '"', "'", "\\", "true", "-arch", "-D", "#", ","])


@settings(max_examples=1500)
@given(
    st.sampled_from(sorted(MAGICS)),
    st.lists(st.tuples(PIECES | st.text(max_size=4), st.sampled_from(["", " ", " "])), max_size=7),
)
def test_any_line_gives_options_or_a_usage_error(magic, pieces):
    try:
        options = parse(magic, "".join(piece + gap for piece, gap in pieces))
    except OptionError as error:
        assert str(error)
    else:
        assert isinstance(hash(options), int)  # Frozen all the way down.


@given(st.lists(st.text()))
def test_words_survive_shell_quoting(words):
    assert [word.text for word in split_words(shlex.join(words))] == words


def test_the_manual_lists_exactly_the_parsers_options_and_magics():
    manual = (REPOSITORY / "docs/magics.md").read_text()
    table = manual.partition("## Options")[2].partition("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| (`.*?`) \|", table, re.MULTILINE))
    helps = " ".join(re.findall(r"^  (-.*?)(?:  |$)", "".join(map(options_help, MAGICS)), re.M))
    flag = r"(?<![\w-])--?[a-z][a-z-]*"
    assert set(re.findall(flag, first_cells)) == set(re.findall(flag, helps))
    assert all(f"%{magic}" in manual for magic in MAGICS)
