"""Reads what the source gives as the size of a copy or a fill."""

import re
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.diagnosis.lines import code_at, holds
from nvcc_plugin.results.place import Place
from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import split_at_commas

_CALL = re.compile(r"cudaMem(?:cpy|set)(?:2D|ToSymbol|FromSymbol)?(?:Async)?")
_BYTES_OF = {"char": 1, "short": 2, "half": 2, "int": 4, "unsigned": 4, "float": 4, "double": 8}
_DEFINITIONS_FOLLOWED = 3


class Moved(NamedTuple):
    """What the checks saw of it."""

    size: int
    elements: int
    """How many it was to hold."""
    element_bytes: int


def has_wrong_size(place: Place, folder: Path, moved: Moved) -> bool:
    """False if the line has no such call of its own, as when it calls a library."""
    code = code_at(place, folder)
    calls = [
        index
        for index in code.find_all(*filter(_CALL.fullmatch, set(code.words)))
        if code[index + 1] == "(" and holds(code, range(index, code.skip(index + 1)), place)
    ]
    return any(_is_wrong(code, call, moved) for call in calls)


def _is_wrong(code: Code, call: int, moved: Moved) -> bool:
    arguments = split_at_commas(code, code.inside(call + 1))
    position = {"cudaMemcpy2D": 4, "cudaMemset2D": 3}.get(code[call].removesuffix("Async"), 2)
    if len(arguments) <= position:
        return False
    size = expanded(code, arguments[position])
    operands = [each.split()[-1] for each in re.findall(r"sizeof \( (\w[^()]*) \)", size)]
    if "sizeof" not in size:
        is_by_hand = re.search(rf"\* {moved.element_bytes}\b|\b{moved.element_bytes} \*", size)
        is_few_elements = (
            code.spell(arguments[position]).isdigit()
            and moved.size < 32
            and moved.size % moved.element_bytes == 0
        )
        return moved.size == moved.elements and not is_by_hand and not is_few_elements
    pointers = {code.spell(each) for each in arguments[:2]}
    return any(
        ((operand == "*" or operand in pointers) and moved.size == 8 and _is_pointer(code, operand))
        or _BYTES_OF.get(operand, 0) * moved.elements == moved.size
        for operand in operands
    )


def _is_pointer(code: Code, name: str) -> bool:
    return name == "*" or any(code[each - 1] == "*" for each in code.find_all(name)[:1])


def expanded(code: Code, expression: range, depth: int = _DEFINITIONS_FOLLOWED) -> str:
    """With the latest definition in place of each name. That of a parameter is not known."""
    words = []
    for index in expression:
        is_operand = code[code.enclosing(index) - 1] == "sizeof"
        definition = code.is_name(index) and depth and not is_operand and _definition(code, index)
        words.append(expanded(code, definition, depth - 1) if definition else code[index])
        if code.is_name(index) and not is_operand and not definition:
            words += _in_macro_or_caller(code, index)
    return " ".join(words)


def _definition(code: Code, use: int) -> range | None:
    earlier = code.find_in(range(use), code[use])
    name = next((i for i in reversed(earlier) if code[i + 1] == "=" != code[i + 2]), None)
    if name is None:
        return None
    rest = code.outermost(range(name + 2, len(code)))
    return range(name + 2, next((i for i in rest if code[i] in (",", ";", ")")), name + 2))


def _in_macro_or_caller(code: Code, name: int) -> list[str]:
    is_in_macro = re.search(rf"(?m)^\s*#\s*define\s+{code[name]}\b.*sizeof", code.text)
    return ["sizeof"] if is_in_macro or re.search("(?i)byte", code[name]) else []
