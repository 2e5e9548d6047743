"""Makes CUDA's own names mean in device code what they do under nvcc."""

import re

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import BEFORE_EXPRESSION, split_at_commas
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.targets.cpu.rewrite.shadowing import not_hidden

_SPACES = ("global", "device", "host", "constant", "managed", "shared")
_SPACE_AS_ATTRIBUTE = re.compile(rf"__attribute__\s*\(\([^()]*\b(?:{'|'.join(_SPACES)})\b")
_ELEMENTS = "char uchar short ushort int uint long ulong longlong ulonglong float double"
_MAKERS = {
    **{f"make_{each}{count}": count for each in _ELEMENTS.split() for count in (2, 3, 4)},
    **dict.fromkeys(("make_half2", "make_bfloat162", "make_cuComplex"), 2),
    **dict.fromkeys(("make_cuFloatComplex", "make_cuDoubleComplex"), 2),
}


def spell_out_qualifiers(preprocessed: str) -> str:
    """`__attribute__((global))` is what `__global__` stands for."""
    if not _SPACE_AS_ATTRIBUTE.search(preprocessed):
        return preprocessed
    code = Code(preprocessed)
    for index in code.find_all(*_SPACES):
        start = code.enclosing(index) - 2
        if code.words[start : start + 3] == ["__attribute__", "(", "("]:
            is_alone = code.skip(start + 2) == start + 5
            code.erase(range(start, start + 6) if is_alone else range(index, index + 1))
            code.insert_before(start, f"__{code[index]}__ ")
    return code.render()


def order_vector_elements(code: Code, outline: Outline) -> None:
    """nvcc works out `make_int2(next(), next())` from the left, and g++ from the right."""
    for name in code.find_all(*_MAKERS):
        function = outline.device_function_at(name)
        if not function or name not in function.body or code[name + 1] != "(":
            continue
        if not _begins_expression(code, name):
            continue
        inside = code.inside(name + 1)
        parts = split_at_commas(code, inside)
        if len(parts) == _MAKERS[code[name]] and _may_have_effects(code, inside):
            values = [f"__element_{name}_{number}" for number in range(len(parts))]
            code.replace(name, "__extension__ ({")
            for part, value in zip(parts, values, strict=True):
                code.replace(part.start - 1, f"{');' * (part is not parts[0])} auto {value} = (")
            code.replace(inside.stop, f"); {code[name]}({', '.join(values)}); }})")


def _begins_expression(code: Code, index: int) -> bool:
    before = code[index - 1]
    is_named_after = code.is_name(index - 1) and before not in BEFORE_EXPRESSION
    is_unevaluated = before == "(" and code[index - 2] in ("decltype", "noexcept")
    return before not in (".", "->", "::") and not is_named_after and not is_unevaluated


def _may_have_effects(code: Code, span: range) -> bool:
    """A call, an assignment or an increment. A braced or unpacked argument rules the change out."""
    if code.has(span, "{", "..."):
        return False
    return code.has(span, "(", "=") or any(
        code[index + 1] == sign for sign in "+-" for index in code.find_in(span, sign)
    )


def pass_sizes_as_dim3(code: Code, outline: Outline) -> None:
    """They are declared as `uint3` for speed, which shows only when one is used as a whole."""
    for name in ("blockDim", "gridDim"):
        mentions = code.find_all(name)
        if not all(outline.function_at(each) for each in mentions):
            continue  # The program has a member or a variable of this name.
        for index in not_hidden(code, mentions):
            is_whole = code[index + 1] != "." and code[index - 1] not in (".", "->", "::", "&")
            if is_whole and outline.device_function_at(index):
                code.replace(index, f"(::dim3({name}))")
