"""Gives __shared__ variables their space.

    __shared__ float tile[8];

becomes

    typedef float Tile[8]; static thread_local Tile& tile = shared_variable<Tile>("tile");

The rest is for the two places where a reference differs from the variable: `decltype`, and a jump
past the declaration.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import (
    CLASS_KEYS,
    after_attributes,
    declared_names,
    statement_around,
    without_initializer,
)
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.source.cpp.statements import Statement, parse_block
from nvcc_plugin.targets.cpu.rewrite.declared_types import keep_declared_types
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE

_VARIABLE_SIZE = (
    "the size of a __shared__ array must be a constant; otherwise declare it extern __shared__ "
    "and give its bytes as the third value in <<<...>>>"
)


@dataclass(frozen=True)
class SharedVariable:
    name: int
    declaration: range
    """Less its semicolon."""
    block: int | None
    """The brace around a local variable."""
    is_dynamic: bool

    @property
    def type(self) -> str:
        return f"__shared_{self.name}"

    def mentions(self, code: Code) -> list[int]:
        """Where its name is used later in its scope, unless as a member."""
        end = len(code) if self.block is None else code.skip(self.block)
        found = code.find_in(range(self.declaration.stop, end), code[self.name])
        other_scopes = (".", "->") if self.block is None else (".", "->", "::")
        return [index for index in found if code[index - 1] not in other_scopes]


def rewrite_shared(code: Code, outline: Outline) -> list[SharedVariable]:
    variables = []
    declared = set()
    for index in code.find_all("__shared__"):
        found = _variables_at(code, outline, index)
        alignments = _make_typedef(code, found[0].declaration) if found else []
        declaration = outline.declaration_at(index)
        for variable in found:
            code.replace(variable.name, variable.type)
            _stand_in_until_bound(code, variable)
            # An `extern` may be repeated in its scope.
            scope = declaration.scope if declaration and variable.block is None else variable.block
            key = (scope, code[variable.name]) if variable.is_dynamic else variable
            if key not in declared:
                declared.add(key)
                code.insert_after(variable.declaration.stop, _reference(code, variable, alignments))
                variables.append(variable)
    _keep_declared_types(code, variables)
    _lead_jumps_through(code, outline, variables)
    return variables


def _variables_at(code: Code, outline: Outline, index: int) -> list[SharedVariable]:
    """None, and the build fails, unless the declaration with this `__shared__` is understood."""
    statement = statement_around(code, index)
    names = declared_names(code, statement) if statement else []
    if not statement or not names:
        code.replace(index, "static thread_local")  # For the compiler to find the mistake.
        if statement:
            code.refuse(statement.start, "the CPU target cannot read this __shared__ declaration")
    elif code[statement.start] == "template":
        code.refuse(statement.start, "a __shared__ variable template needs a GPU")
    elif any(without_initializer(code, part) != part for _, part in names):
        code.refuse(statement.start, "a __shared__ variable cannot have an initializer")
    else:
        block = code.enclosing(index) if outline.function_at(index) else None
        is_dynamic = any(code[each] == "extern" for each in code.outermost(statement))
        return [SharedVariable(name, statement, block, is_dynamic) for name, _ in names]
    return []


def _make_typedef(code: Code, statement: range) -> list[str]:
    """Returns the attributes that ask for an alignment, which a typedef cannot have."""
    alignments = []
    index = statement.start
    while index < statement.stop:
        end = min(after_attributes(code, index), statement.stop)
        if end > index and code[index - 1] not in CLASS_KEYS:
            code.erase(range(index, end))
            if code.has(range(index, end), "alignas", "aligned", "__aligned__"):
                alignments.append(code.spell(range(index, end)))
        elif code[index] in ("static", "extern", "inline"):
            code.erase(range(index, index + 1 + code[index + 1].startswith('"')))
        index = max(end, code.skip(index))
    code.insert_before(statement.start, "typedef ")
    return alignments


def _stand_in_until_bound(code: Code, variable: SharedVariable) -> None:
    """Its own declaration may go on to use it, as in `int keys[8], values[sizeof keys]`."""
    rest = range(variable.name + 1, variable.declaration.stop)
    for index in code.find_in(rest, code[variable.name]):
        if code[index - 1] not in (".", "->", "::"):
            code.replace(index, f"(*({variable.type}*)0)")


def _reference(code: Code, variable: SharedVariable, alignments: list[str]) -> str:
    type_, name = variable.type, code[variable.name]
    reference = f" [[maybe_unused]] static thread_local {type_}& {name} = {ENGINE}"
    if variable.is_dynamic:
        return f'{reference}dynamic_shared_variable<{type_}>("{name}");'
    before = f' static_assert(__builtin_constant_p(sizeof({type_})), "{_VARIABLE_SIZE}");'
    arguments = type_
    if alignments:
        members = "".join(f"{each} char _{number}; " for number, each in enumerate(alignments))
        before += f" union {type_}_alignment {{ {members}}};"
        arguments += f", {type_}_alignment"
    return f'{before}{reference}shared_variable<{arguments}>("{name}");'


def _keep_declared_types(code: Code, variables: Sequence[SharedVariable]) -> None:
    first_of_name = {code[each.name]: each for each in reversed(variables) if each.block is None}
    candidates = [*first_of_name.values(), *(each for each in variables if each.block is not None)]
    keep_declared_types(code, (each.mentions(code) for each in candidates))


def _lead_jumps_through(code: Code, outline: Outline, variables: Sequence[SharedVariable]) -> None:
    """A thread that has jumped past a reference goes back to bind it, and returns to its label."""
    blocks: dict[int, dict[range, None]] = defaultdict(dict)
    for variable in variables:
        if variable.block is not None and code[variable.block] == "{":
            blocks[variable.block][variable.declaration] = None
    gotos_in: dict[Function | None, dict[str, list[int]]] = defaultdict(dict)
    for goto in code.find_all("goto"):
        gotos_in[outline.function_at(goto)].setdefault(code[goto + 1], []).append(goto)
    for brace, declarations in blocks.items():
        gotos = gotos_in[outline.function_at(brace)]
        may_jump = gotos or code.has(code.inside(brace), "case", "default")
        block = parse_block(code, brace) if may_jump else None
        entries = list(_jump_targets(code, block, gotos)) if block else []
        for declaration in declarations:
            passing = [each for each in entries if each[0] < declaration.start < each[1].span.start]
            _add_detour(code, declaration, [label for _, label, _ in passing])
            for _, _, parent in passing:
                if parent.kind == "labelled":
                    code.enclose(parent.span)


def _jump_targets(
    code: Code, block: Statement, gotos: dict[str, list[int]]
) -> Iterator[tuple[int, Statement, Statement]]:
    """Each label, after the first jump to it (-1 if outside the block) and before its parent."""
    waiting = [(block, False)]
    while waiting:
        parent, has_own_switch = waiting.pop()
        for part in parent.parts:
            waiting.append((part, has_own_switch or part.kind == "switch"))
            word = code[after_attributes(code, part.span.start)] if part.kind == "label" else ""
            if word in gotos:
                first, last = gotos[word][0], gotos[word][-1]
                yield first if first in block.span and last in block.span else -1, part, parent
            elif word in ("case", "default") and not has_own_switch:
                yield -1, part, parent


def _add_detour(code: Code, declaration: range, labels: list[Statement]) -> None:
    if not labels:
        return
    detour, cases = f"__detour_{declaration.start}", ""
    for number, label in enumerate(labels, 1):
        cases += f"case {number}: goto {detour}_{number}; "
        leave = f" if ({detour}.begins({number})) goto {detour}_0; {detour}_{number}: ;"
        code.insert_after(label.span[-1], leave)
    code.insert_after(declaration.start - 1, f" {detour}_0: ;")
    code.insert_after(
        declaration.stop,
        f" static thread_local {ENGINE}Detour {detour}; switch ({detour}.end()) {{ {cases}}}",
    )
