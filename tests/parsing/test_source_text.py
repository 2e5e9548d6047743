import pytest
from hypothesis import given
from hypothesis import strategies as st

from nvcc_plugin.build import diagnostics
from nvcc_plugin.build.dependencies import read_depfile
from nvcc_plugin.files import read_text
from nvcc_plugin.source.survey import Include, survey
from nvcc_plugin.source.tokens import tokenize
from nvcc_plugin.source.typography import first_oddity_in_code, with_plain_spaces
from nvcc_plugin.toolchain.symbols import kernel_names

PIECES = ["//", "/*", "*/", '"', "'", 'R"x(', ')x"', "\\", "\n", "\r", "#", "if 0", "main", "\xa0"]
SOURCES = st.lists(st.sampled_from([*PIECES, *"(){};1 "]) | st.text(max_size=3)).map("".join)


@given(SOURCES)
def test_tokens_join_to_the_source(source):
    assert "".join(token.text for token in tokenize(source)) == source


@given(SOURCES)
def test_an_outline_holds_only_names_from_the_source(source):
    assert all(name in source for name in survey(source).names)


@given(SOURCES)
def test_cleaning_keeps_lines_and_plain_characters(source):
    def visible(text):
        return [character for character in text if character.isascii() and character != " "]

    assert visible(with_plain_spaces(source)[0]) == visible(source)


@pytest.mark.parametrize(
    ("source", "defines_main"),
    [
        ("int main() {}", True),
        ("int\nmain (int c, char** v)\n{ }", True),
        ("auto main() -> int { }", True),
        ('extern "C" { int main() {} }', True),
        ("#if 0\n#else\nint main() {}\n#endif", True),
        ("#if A\nvoid f() {\n#else\nvoid g() {\n#endif\n}\nint main() {}", True),
        ("int main();", False),
        ("// int main() {}", False),
        ('auto s = "int main() {}";', False),
        ("#if 0\n#ifdef A\n#endif\nint main() {}\n#endif", False),
        ("struct App { int main() { return 0; } };", False),
        ("int App::main() {}", False),
        ("run the main (program) now", False),
    ],
)
def test_main_is_recognised(source, defines_main):
    assert survey(source).defines_main is defines_main


def test_includes_are_found_however_they_are_spaced(tmp_path):
    saved = '\ufeff # include <a/b.h> // x\n#include"c d.h"\n/* #include <e> */'
    (tmp_path / "a.cu").write_bytes(saved.encode())
    source = read_text(tmp_path / "a.cu")
    assert survey(source).includes == (Include("a/b.h", False), Include("c d.h", True))


def test_strings_and_comments_keep_their_characters():
    source = 'f(\xa0"\xa0\u201c"); // \u200b\u2013'
    assert with_plain_spaces(source)[0] == 'f( "\xa0\u201c"); // \u200b\u2013'
    assert first_oddity_in_code(with_plain_spaces(source)[0]) is None


def test_depfile_escapes(tmp_path):
    (tmp_path / "d").write_text("a\\ b.o : my\\ file.cu \\\n /x/$$y\\#.h\n")
    assert read_depfile(tmp_path / "d") == ["my file.cu", "/x/$y#.h"]


LOG_PIECES = ["a.cu(3): error: x", "a.cu:0:1: warning: y", "\n", "   ^", "  3 | z", " ", "(", ":"]


@given(st.lists(st.sampled_from(LOG_PIECES) | st.text(max_size=3)).map("".join))
def test_no_log_loses_its_error(tmp_path_factory, log):
    rendered = diagnostics.render(f"b.cu(1): error: first\n{log}", tmp_path_factory.getbasetemp())
    assert rendered.startswith("b.cu:1: error: first")


@pytest.mark.parametrize(
    "names",
    [
        {"_Z3addPKiPi": "add", "_ZL1kv": "k"},
        {"_Z1kIfEvT_": "k<float>", "_ZN5space1kEv": "space::k", "plain_c": "plain_c"},
        {"_Z1ki": "k(int)", "_Z1kf": "k(float)"},
    ],
)
def test_kernels_get_the_names_that_the_user_wrote(names):
    assert kernel_names(names) == names
