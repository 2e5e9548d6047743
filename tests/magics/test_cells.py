"""Cells as people type and paste them."""

import pytest
from support.programs import VECTOR_ADD, VECTOR_ADD_OUTPUT, main, prints

pytestmark = pytest.mark.usefixtures("on_cpu")


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    "start",
    [
        "%%cuda\n",
        "%%cu\n",
        "// lab 3\n%%cuda\n",
        "# note\n%%cu\n",
        "#@title x\n\n%%cuda\n",
        "/* two\n lines */\n%%cuda\n",
        "\ufeff%%cuda\n",
        "\n\n  %%cuda   \n",
        "%%cuda\r\n",
        "%%cuda\xa0-O2\u200b\n",
        "%%cu -arch=sm_75\n",
    ],
)
def test_the_start_of_a_cell(notebook, start):
    assert notebook.ok(start + VECTOR_ADD).stdout == VECTOR_ADD_OUTPUT


def test_windows_line_ends(notebook):
    assert notebook.ok(f"%%cuda\n{VECTOR_ADD}".replace("\n", "\r\n")).stdout == VECTOR_ADD_OUTPUT


def test_the_body_reaches_the_compiler_as_typed(notebook):
    body = VECTOR_ADD.replace("<<<1, 4>>>", "<<<1,\n4\n>>> ")
    assert notebook.ok(f"%%cuda\n{body}").stdout == VECTOR_ADD_OUTPUT


def test_python_cells_are_left_alone(notebook):
    assert notebook.ok('# note\n"""\n%%cuda\n"""').value == "\n%%cuda\n"


def test_invisible_characters_are_replaced_with_a_notice(notebook):
    cell = notebook.ok("%%cuda\n" + main('int\xa0a\u200b = 1; printf("[\xa0]%d", a);'))
    assert cell.stdout == "[\xa0]1"
    assert "U+00A0" in cell.stderr
    assert "line 7" in cell.stderr


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("%%cuda\nint main() {\n  puts(\u201chi\u201d);\n}", "line 3: U+201C"),
        ("// x\n%%cuda\nint main() {\n  return 1 \u2013 1;\n}", "line 4: U+2013"),
        ("%%cuda -c \u201c-O3\u201d\nint main() {}", "line 1: U+201C"),
        ("%%cuda \u2013t\nint main() {}", "line 1: U+2013"),
        ('# x\n%%cuda -c "\u2014O3"\nint main() {}', "line 2: U+2014"),
    ],
)
def test_pasted_punctuation_is_named(notebook, cell, expected):
    assert expected in notebook.fails(cell).error


def test_variables_are_expanded_even_beside_an_unknown_one(notebook):
    notebook.variables.update(n=6, m=7)
    source = main('printf("%d %s", N * M, argv[1]);')
    assert notebook.ok(f'%%cuda -c "-DN={{n}} -DM=$m" --args $nope\n{source}').stdout == "42 $nope"


@pytest.mark.slow
def test_a_huge_cell_is_refused(notebook):
    assert "16 MB" in notebook.fails("%%cuda\n" + "// padding ....\n" * (1 << 20) + "x").error


def test_an_unknown_option_fails(notebook):
    assert "--frobnicate" in notebook.fails("%%cuda --frobnicate\nint main() {}").error


@pytest.mark.parametrize("source", ["%%cuda --help", "%cuda_run -h"])
def test_help_has_examples_and_options(notebook, source):
    shown = notebook.ok(source).stdout
    assert "%cuda_run" in shown
    assert "--sanitize  " in shown


def test_defaults_come_from_config_and_set_defaults_and_survive_a_reload(notebook):
    notebook.ok('%config CudaMagics.compiler_args = "-DN=1"')
    assert notebook.ok(f"%%cuda\n{prints('N')}").stdout == "1\n"
    notebook.ok("from nvcc_plugin import Profiler, set_defaults")
    notebook.ok('set_defaults(compiler_args="-DN=2", profiler=Profiler.NSYS)')
    notebook.ok("%reload_ext nvcc_plugin")
    assert notebook.ok(f"%%cuda\n{prints('N')}").stdout == "2\n"
    assert notebook.ok(f"%%cuda -c -DN=3\n{prints('N')}").stdout == "3\n"
    assert notebook.ok("%config CudaMagics.profiler").value == "nsys"


def test_a_bad_default_is_named(notebook, monkeypatch):
    monkeypatch.setenv("NVCC_PLUGIN_TARGET", "tpu")
    assert "NVCC_PLUGIN_TARGET" in notebook.fails("%%cuda\nint main() {}").error


def test_loading_starts_nothing_and_writes_nothing(kernel):
    modules = kernel.ok("import sys; [m for m in sys.modules if m.startswith('nvcc_plugin')]").value
    assert "magics" in modules
    assert "process" not in modules
    assert not list(kernel.folder.iterdir())


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("%%cuda --san", "%%cuda --sanitize"),
        ("%%cu -t --no-r", "%%cu -t --no-raise-error"),
        ("%%cuda --target c", "%%cuda --target cpu"),
        ("%cuda_run --main ker", "%cuda_run --main kernels.cu"),
    ],
)
def test_tab_completes(kernel, typed, expected):
    kernel.ok("%%cuda -n kernels.cu\nint a;")
    reply = kernel.client.complete(typed, reply=True, timeout=120)["content"]
    assert expected in [typed[: reply["cursor_start"]] + match for match in reply["matches"]]


@pytest.mark.parametrize("start", ["#define N 5\n%%cuda", "# x\n%%cuda #define N 5"])
def test_a_directive_above_or_beside_the_magic_reaches_the_compiler(notebook, start):
    source = f"{start}\n{prints('N * 100 + __LINE__')}"
    assert notebook.ok(source).stdout == f"{500 + source.count(chr(10))}\n"


def test_under_another_cell_magic_the_body_is_still_as_typed(notebook):
    body = VECTOR_ADD.replace("<<<1, 4>>>", "<<<1,\n4\n>>> ")
    assert notebook.ok(f"%%time\n%%cuda\n{body}").stdout.startswith(VECTOR_ADD_OUTPUT)
    notebook.run("%%time\n%%cuda\nint a = nope;")  # IPython 7's %%time only shows a failure.
    assert "line 3" in notebook.shell.shown_error


@pytest.mark.parametrize(
    ("typed", "expected"),
    [('"$s"', 'it\'s "b"'), ("'$s'", 'it\'s "b"'), ('"{1,2}"', "{1,2}"), ("$$s{{}}", "$s{}")],
)
def test_expansion_keeps_input_whole(notebook, typed, expected):
    notebook.variables["s"] = 'it\'s "b"'
    echo = main("for (int c; (c = getchar()) != EOF;) putchar(c);")
    assert notebook.ok(f"%%cuda --stdin {typed}\n{echo}").stdout == expected


def test_a_bad_value_for_set_defaults_lists_the_good_ones(notebook):
    source = "from nvcc_plugin import set_defaults; set_defaults(profiler='x')"
    assert "nsys" in notebook.fails(source).error
