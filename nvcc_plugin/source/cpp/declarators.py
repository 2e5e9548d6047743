"""Finds the names in parameter lists and variable declarations."""

from collections.abc import Iterator

from nvcc_plugin.source.cpp.code import Code

ATTRIBUTES = ("__attribute__", "__attribute", "alignas", "__declspec", "__launch_bounds__")
"""Words whose parentheses belong to no declarator."""

CLASS_KEYS = ("struct", "class", "union")

BEFORE_EXPRESSION = ("return", "else", "do", "throw", "case", "sizeof", "and", "or", "not")

TYPE_OPERATORS = ("decltype", "typeof", "__typeof__", "__typeof", "__decltype")

MODIFIERS = frozenset(
    {"const", "volatile", "__restrict__", "__restrict", "register", "static", "extern", "inline"}
    | {"constexpr", "struct", "class", "union", "enum", "typename", "__device__", "__shared__"}
    | {"__constant__", "__managed__", "__host__", "constinit", "__volatile__", "__const"}
)
TYPE_WORDS = frozenset(
    {"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"}
    | {"auto", "wchar_t", "char8_t", "char16_t", "char32_t", "__int128"}
)


def outside_templates(code: Code, span: range) -> Iterator[int]:
    """Like `Code.outermost`, but it leaves out template arguments, constraints and attributes."""
    index = span.start
    while index < span.stop:
        if (end := after_constraints(code, after_attributes(code, index))) > index:
            index = end
        elif (close := code.closing_angle(index)) and close < span.stop:
            index = close + 1
        else:
            yield index
            index = code.skip(index)


def after_attributes(code: Code, index: int) -> int:
    while True:
        if code[index] in ATTRIBUTES and code[index + 1] == "(":
            index = code.skip(index + 1)
        elif code[index] == "[" == code[index + 1]:
            index = code.skip(index)
        else:
            return index


def after_constraints(code: Code, index: int) -> int:
    """Skips a clause such as `requires (N > 0) && Small<T>`, if one begins here."""
    if code[index] != "requires" or not (code[index + 1] in ("(", "::") or code.is_name(index + 1)):
        return index
    while True:
        index = _after_constraint(code, index + 1)
        if code[index] in ("&", "|") and code[index + 1] == code[index]:
            index += 1
        elif code[index] not in ("and", "or"):
            return index


def _after_constraint(code: Code, index: int) -> int:
    if code[index] == "requires":
        return code.skip(code.skip(index + 1) if code[index + 1] == "(" else index + 1)
    if code[index] == "(":
        return code.skip(index)
    while True:
        index += code[index] == "::"
        index += code[index] == "template"
        index = (code.closing_angle(index + 1) or index) + 1
        if code[index] != "::":
            return index


def after_template_heads(code: Code, index: int) -> int:
    while code[index] == "template" and (close := code.closing_angle(index + 1)):
        index = after_constraints(code, close + 1)
    return index


def without_template_heads(code: Code, head: range) -> range:
    return range(after_template_heads(code, head.start), head.stop)


def parameter_list(code: Code, head: range) -> int | None:
    """The parenthesis that opens the parameters, if `head` could declare a function."""
    is_operator = False
    tokens = outside_templates(code, head)
    while (index := next(tokens, None)) is not None:
        is_operator |= code[index] == "operator"
        if code[index] in ("=", "[", "{") and not is_operator:
            return None
        if code[index] != "(" or code[index - 1] in (*TYPE_OPERATORS, "operator", "explicit"):
            continue
        if is_operator:
            return index
        if code[index + 1] in ("*", "&") or _is_member_pointer(code, index + 1):
            tokens = outside_templates(code, code.inside(index))  # As in `int (*choose(int))()`.
        elif code[code.skip(index)] != "(":  # Else these are around the name: `int (min)(int)`.
            return index
    return None


def _is_member_pointer(code: Code, index: int) -> bool:
    return code[index + 1] == "::" and code[index + 2] == "*"


def split_at_commas(code: Code, span: range) -> list[range]:
    commas = [index for index in outside_templates(code, span) if code[index] == ","]
    starts = [span.start, *(comma + 1 for comma in commas)]
    return [range(*ends) for ends in zip(starts, [*commas, span.stop], strict=True)] if span else []


def without_initializer(code: Code, span: range) -> range:
    for index in outside_templates(code, span):
        is_last_brace = code[index] == "{" and code.skip(index) == span.stop
        if code[index] == "=" or is_last_brace:
            return range(span.start, index)
    return span


def has_assignment(code: Code, span: range) -> bool:
    return any(
        code[index + 1] != "=" and code[index - 1] not in ("=", "!", "<", ">")
        for index in code.find_in(span, "=")
    )


def declared_name(code: Code, span: range, *, has_type: bool = True) -> int | None:
    """The name that `span` declares. Without `has_type` it is a later one: `b` in `int a, b`."""
    name = None
    saw_type = not has_type
    for index in outside_templates(code, without_initializer(code, span)):
        word = code[index]
        if word == "(" and code[index - 1] not in TYPE_OPERATORS:
            inside = code.inside(index)
            if name is None and code.has(inside, "*", "&"):
                return _name_after_pointer(code, inside)
            if name is None and saw_type and len(inside) == 1 and code.is_name(inside.start):
                return None if code[inside.start] in TYPE_WORDS else inside.start
            break
        if word == "{" or word in TYPE_OPERATORS:
            saw_type, name = True, None
        elif not code.is_name(index) or word in MODIFIERS or code[index + 1] == "::":
            continue
        elif saw_type and word not in TYPE_WORDS and not _continues_type(code, index, name):
            name = index
        else:
            saw_type, name = True, None
    return name


def _continues_type(code: Code, index: int, name: int | None) -> bool:
    """Whether this is `type` in `Trait<T>::type`."""
    return code[index - 1] == "::" and code[index - 2] in (">", ")") and name is None


def _name_after_pointer(code: Code, inside: range) -> int | None:
    pointer = next(index for index in inside if code[index] in ("*", "&"))
    return declared_name(code, range(pointer, inside.stop), has_type=False)


def declared_names(code: Code, span: range) -> list[tuple[int, range]]:
    """Each variable's name, with the part of the declaration between its commas."""
    parts = split_at_commas(code, span)
    names = [declared_name(code, part, has_type=part is parts[0]) for part in parts]
    return [(name, part) for name, part in zip(names, parts, strict=True) if name is not None]


def qualified_start(code: Code, name: int) -> int:
    """The index of `a` in `a::b::name`."""
    while code[name - 1] == "::":
        owner = code.angles.get(name - 2, name - 1) - 1
        if not code.is_name(owner) or code[owner] in TYPE_WORDS or code[owner] in BEFORE_EXPRESSION:
            return name - 1
        name = owner
    return name


def statement_around(code: Code, index: int) -> range | None:
    """The declaration that holds this specifier, less its semicolon."""
    start = index
    while code[start - 1] not in ("", ";", "{", ":"):
        if code[start - 1] != "}":
            start = min(start - 1, code.partners.get(start - 1, start))
        elif (key := _class_key(code, code.partners.get(start - 1, 0))) is not None:
            start = key
        else:
            break
    for end in code.outermost(range(index, len(code))):
        if code[end] in (";", "}", ")", "]"):
            return range(start, end) if code[end] == ";" else None
    return None


def _class_key(code: Code, brace: int) -> int | None:
    """The `struct` or its like whose members this brace opens."""
    start = brace
    while code[start - 1] not in ("", ";", "{", "}"):
        start = min(start - 1, code.partners.get(start - 1, start))
    head = range(start, brace)
    keys = (each for each in outside_templates(code, head) if code[each] in (*CLASS_KEYS, "enum"))
    key = next(keys, None)
    return key if key is not None and parameter_list(code, range(key, brace)) is None else None
