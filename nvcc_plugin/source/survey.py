"""The few facts about one source file that decide how it is built."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from nvcc_plugin.source.tokens import Token, tokenize

MAIN = "nvcc_plugin_main"

_HEADER_NAME = re.compile(r'"([^"]+)"|<([^>]+)>')
_DECIDING = re.compile(r"#(?:if|el|endif|define|undef|pragmaonce)")
_DEFINE = re.compile(r"#define (\w+)")
_NO_NAMES = ("decltype", "noexcept", "sizeof", "alignas", "operator", "requires")
_INCLUDE = re.compile(r"#(?:include|include_next|import)(?=[\"<])")


class Include(NamedTuple):
    name: str
    quoted: bool


class Survey(NamedTuple):
    """Macros are not expanded, and of the conditionals only `#if 0` is understood."""

    includes: tuple[Include, ...]
    names: frozenset[str]
    """Every identifier outside comments and strings."""
    defines_main: bool
    uses_openmp: bool
    skeleton: tuple[str | Include, ...]
    """The directives that decide what is compiled, with `MAIN` wherever `main` is defined."""

    @property
    def macros(self) -> set[str]:
        """Those that it defines."""
        found = (_DEFINE.match(line) for line in self.skeleton if isinstance(line, str))
        return {each[1] for each in found if each}


@lru_cache(maxsize=4096)
def survey(source: str) -> Survey:
    names: set[str] = set()
    code: list[str] = []
    placed: list[tuple[float, str | Include]] = []
    uses_openmp = False
    for line in _live_lines(source):
        words = [token.text for token in line]
        names.update(token.text for token in line if token.kind == "name")
        directive = "".join(words)
        if words[0] != "#":
            code += words
        elif _INCLUDE.match(directive) and (header := _HEADER_NAME.search(directive)):
            placed.append((len(code), Include(header[1] or header[2], quoted=bool(header[1]))))
        elif _DECIDING.match(directive):
            placed.append((len(code), _spelled(line)))
        uses_openmp |= words[:3] == ["#", "pragma", "omp"]
    mains = [(index + 0.5, MAIN) for index in _find_mains(code)]
    skeleton = tuple(each for _, each in sorted([*placed, *mains], key=lambda pair: pair[0]))
    includes = tuple(each for each in skeleton if isinstance(each, Include))
    return Survey(
        includes=includes,
        names=frozenset(names),
        defines_main=bool(mains),
        uses_openmp=uses_openmp or any(include.name == "omp.h" for include in includes),
        skeleton=skeleton,
    )


def defined_functions(source: str) -> set[str]:
    """The names of those outside any class or function."""
    code = [token.text for line in _live_lines(source) if line[0].text != "#" for token in line]
    return {code[index] for index in _definitions(code, through_namespaces=True)}


def _spelled(directive: list[Token]) -> str:
    """With a space wherever it had one, since that tells `F(x)` from `F (x)`."""
    spaced = (" " * (one.end < other.start) + other.text for one, other in pairwise(directive))
    return "#" + "".join(spaced).lstrip()


def _lines(source: str) -> Iterator[list[Token]]:
    line: list[Token] = []
    for token in tokenize(source + "\n"):
        if token.is_code:
            line.append(token)
        elif token.kind == "newline" and line:
            yield line
            line = []
    if line:
        yield line


def _live_lines(source: str) -> Iterator[list[Token]]:
    dead_depth = 0
    for line in _lines(source):
        words = [token.text for token in line[1:4]] if line[0].text == "#" else []
        directive = words[0] if words else ""
        if not dead_depth:
            if words in (["if", "0"], ["if", "false"]):
                dead_depth = 1
            else:
                yield line
        elif directive.startswith("if"):
            dead_depth += 1
        elif directive == "endif":
            dead_depth -= 1
        elif dead_depth == 1 and directive in ("else", "elif"):
            dead_depth = 0
            condition = line[2:] if directive == "elif" else [Token("number", "1", len(source))]
            yield [*tokenize("#if"), *condition]  # Its `#endif` is still to come.


def _find_mains(code: list[str]) -> list[int]:
    if "main" not in code:
        return []
    # Both arms of an #if may open a brace, so `int main` is trusted then.
    is_balanced = code.count("{") == code.count("}")
    found = set(_definitions(code, through_namespaces=False))
    return [
        index
        for index, text in enumerate(code)
        if text == "main"
        and code[index - 1 : index] != ["::"]
        and (index in found or (not is_balanced and _is_int_main(code, index)))
    ]


def _is_int_main(code: list[str], index: int) -> bool:
    return code[index - 1 : index + 2] == ["int", "main", "("] and _has_body(code, index)


def _definitions(code: list[str], *, through_namespaces: bool) -> Iterator[int]:
    """Where the functions that the linker can see are named."""
    scopes: list[bool] = []  # True for a scope that hides its functions.
    for index, text in enumerate(code):
        if text == "{":
            before = code[max(0, index - 2) : index]
            is_open = before in (["extern", '"C"'], ["extern", '"C++"'])
            scopes.append(not (is_open or (through_namespaces and "namespace" in before)))
        elif text == "}" and scopes:
            scopes.pop()
        elif code[index + 1 : index + 2] == ["("] and not any(scopes):
            is_a_name = text.isidentifier() and not text.startswith("__") and text not in _NO_NAMES
            if is_a_name and _has_body(code, index):
                yield index


def _has_body(code: list[str], start: int) -> bool:
    ends = (code[index] for index in range(start, len(code)) if code[index] in ("{", ";"))
    return next(ends, ";") == "{"
