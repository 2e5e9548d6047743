"""Names a shape such as `(16, 16)`, which C++ reads as the comma operator, and so as 16."""

from collections.abc import Iterator

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import (
    declared_names,
    has_assignment,
    split_at_commas,
    statement_around,
)
from nvcc_plugin.targets.cpu.review.reading import Reading, Remark
from nvcc_plugin.targets.cpu.rewrite.launches import configurations

_ENDS_A_VALUE = (";", ",", ")", "}", ">")


def comma_shapes(reading: Reading) -> Iterator[Remark]:
    code = reading.code
    for start in sorted(set(_shape_starts(code))):
        if code[start] != "(" or code[code.skip(start)] not in _ENDS_A_VALUE:
            continue
        sizes = [code.spell(each) for each in split_at_commas(code, code.inside(start))]
        if len(sizes) in (2, 3) and set(sizes) != {"1"} and not _has_effects(code, start):
            shape = f"({', '.join(sizes)})"
            text = (
                f"`{shape}` is not a shape of {len(sizes)} dimensions: C++ keeps only its last "
                f"value, `{sizes[-1]}`. Write `dim3{shape}`."
            )
            yield reading.remark(start, text)


def _shape_starts(code: Code) -> Iterator[int]:
    """Where each value begins that is to become a dim3."""
    for configuration in configurations(code):
        yield from (each.start for each in split_at_commas(code, configuration)[:2])
    variables: dict[str, list[range]] = {}
    for index in code.find_all("dim3"):
        if code[index + 1] in ("(", "{"):
            yield from _only_argument(code, index + 1)
        elif code.is_name(index + 1) and (statement := statement_around(code, index)):
            block = code.enclosing(index)
            scope = range(index, code.skip(block) if block >= 0 else len(code))
            for name, _ in declared_names(code, range(index, statement.stop)):
                variables.setdefault(code[name], []).append(scope)
                yield from _only_argument(code, name + 1)
    for variable, scopes in variables.items():
        for index in (each for scope in scopes for each in code.find_in(scope, variable)):
            if code[index + 1] == "=":
                yield index + 2


def _only_argument(code: Code, bracket: int) -> Iterator[int]:
    if code[bracket] in ("(", "{") and code.skip(bracket + 1) + 1 == code.skip(bracket):
        yield bracket + 1


def _has_effects(code: Code, parenthesis: int) -> bool:
    """Then the comma operator is what was meant."""
    words = "".join(code[index] for index in code.inside(parenthesis))
    is_assigned = has_assignment(code, code.inside(parenthesis))
    return is_assigned or "++" in words or "--" in words or "(void)" in words
