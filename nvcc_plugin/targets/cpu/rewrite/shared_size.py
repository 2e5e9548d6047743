"""Adds up the static shared memory of each kernel, as nvcc does: only what live code uses.

Whether a branch is dead may depend on a template's arguments, so the compiler is asked:

    if (Big) tile[0] = 1;

becomes, in effect,

    constexpr bool live = !is_constant(Big) || Big; if (Big) { count<tile, live>(); tile[0] = 1; }

Where that cannot be told, as in an arm of `?:`, a use is left out: no launch is refused on a guess.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import TYPE_OPERATORS, has_assignment
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.source.cpp.statements import Statement, parse_block
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.rewrite.kernels import TAG
from nvcc_plugin.targets.cpu.rewrite.shadowing import not_hidden
from nvcc_plugin.targets.cpu.rewrite.shared import SharedVariable

_UNEVALUATED = ("sizeof", "alignof", "__alignof__", *TYPE_OPERATORS)
_FARTHEST_LOOK_BACK = 100


@dataclass(frozen=True, eq=False)
class _Guard:
    """A constant that is false where code is surely dead."""

    name: str
    value: str
    outer: "_Guard | None"
    statement: Statement
    """The one before which it is defined. It is static, since a jump may pass it."""


def count_shared(code: Code, outline: Outline, variables: Sequence[SharedVariable]) -> None:
    of_kernel: dict[Function, list[SharedVariable]] = defaultdict(list)
    for variable in variables:
        owner = outline.function_at(variable.name)
        if owner and owner.space == "kernel" and not variable.is_dynamic:
            of_kernel[owner].append(variable)
        elif not variable.is_dynamic:
            size = f"{ENGINE}checked_shared_size<sizeof({variable.type})>()"
            code.insert_after(
                variable.declaration.stop, f" static_assert({size} == sizeof({variable.type}));"
            )
    for kernel, own in of_kernel.items():
        if body := parse_block(code, kernel.body[0]):
            _Counter(code, own).count(body)


class _Counter:
    def __init__(self, code: Code, variables: Sequence[SharedVariable]) -> None:
        self._code = code
        self._variables = variables
        # A variable goes by its number in the kernel, which is the same in every file.
        numbers = {
            index: number
            for number, variable in enumerate(variables)
            for index in not_hidden(code, variable.mentions(code))
            if _is_surely_used(code, index)
        }
        self._uses = sorted(numbers.items())
        self._sites: dict[tuple[int, _Guard | None], Statement] = {}
        self._guards: list[_Guard] = []
        self._in_blocks: set[range] = set()

    def count(self, body: Statement) -> None:
        self._visit(body, None)
        sites = {
            (number, guard): statement
            for (number, guard), statement in self._sites.items()
            if guard is None or (number, None) not in self._sites
        }
        needed = {guard for _, guard in sites}
        for each in reversed(self._guards):
            if each in needed:
                needed.add(each.outer)
        prefixes: dict[range, str] = defaultdict(str)
        for each in self._guards:
            if each in needed:
                prefixes[each.statement.span] += (
                    f"static constexpr bool {each.name} = {each.value}; "
                )
        for (number, guard), statement in sites.items():
            variable = self._variables[number]
            arguments = f"{TAG}, {number}, sizeof({variable.type}), {guard.name if guard else 1}"
            counting = f"(void)&{ENGINE}kIsCounted<{arguments}>; "
            if variable.name in statement.span:  # It belongs to a lambda.
                self._code.insert_after(variable.declaration.stop, " " + counting)
            else:
                prefixes[statement.span] += counting
        for span, prefix in prefixes.items():
            if span in self._in_blocks:
                self._code.insert_before(span.start, prefix)
            else:
                self._code.enclose(span, prefix)

    def _visit(self, statement: Statement, guard: _Guard | None) -> _Guard | None:
        """Returns the guard of the statements that follow it."""
        starts = [statement.span.start, *(part.span.stop for part in statement.parts)]
        stops = [*(part.span.start for part in statement.parts), statement.span.stop]
        for start, stop in zip(starts, stops, strict=True):
            first, last = (bisect_left(self._uses, (index, 0)) for index in (start, stop))
            for _, number in self._uses[first:last]:
                self._sites.setdefault((number, guard), statement)
        if statement.kind == "if":
            return self._visit_arms(statement, guard)
        inner = guard
        if statement.kind == "block":
            self._in_blocks.update(part.span for part in statement.parts)
        elif statement.kind == "switch" and (
            value := self._test(self._code.inside(statement.conditions[0]))
        ):
            inner = self._guard(f"!__builtin_constant_p({value})", guard, statement)
        elif statement.kind == "loop" and (test := self._first_test(statement)):
            inner = self._guard(_may_hold(test), guard, statement)
        for part in statement.parts:
            following = self._visit(part, inner)
            inner = following if statement.kind == "block" else inner
        return guard

    def _visit_arms(self, chain: Statement, guard: _Guard | None) -> _Guard | None:
        rest, following, can_test, all_leave = guard, guard, True, True
        for number, arm in enumerate(chain.parts):
            taken = rest
            condition = chain.conditions[number] if number < len(chain.conditions) else None
            if can_test and condition and (test := self._test(self._code.inside(condition))):
                taken = self._guard(_may_hold(test), rest, chain)
                rest = self._guard(_may_hold(f"!{test}"), rest, chain)
                can_test = self._code[condition - 1] != "constexpr"  # It shields the later tests.
            else:
                can_test = False
            self._visit(arm, taken)
            last = arm.parts[-1] if arm.kind == "block" and arm.parts else arm
            all_leave &= self._code[last.span.start] in ("return", "break", "continue")
            following = rest if all_leave else following
        return following

    def _first_test(self, loop: Statement) -> str | None:
        """What decides whether the loop is entered: `0 < N` for `for (int i = 0; i < N; ++i)`."""
        code = self._code
        if not loop.conditions:
            return None
        inside = code.inside(loop.conditions[0])
        if code[loop.conditions[0] - 1] == "while":
            return self._test(inside)
        ends = code.find_in(inside, ";")
        if len(ends) != 2 or code.has(range(inside.start, ends[0]), ","):
            return None
        name, equals, first = code.words[ends[0] - 3 : ends[0]]
        bound = range(ends[0] + 2, ends[1])
        is_counted = equals == "=" and first.isdigit() and code[ends[0] + 1] == name
        if not is_counted or code[bound.start] != "<" or code.has(bound, name):
            return None
        return self._test(bound) and f"({first} {code.spell(bound)})"

    def _test(self, inside: range) -> str | None:
        """The condition, unless it may declare something and so cannot be repeated."""
        code = self._code
        may_declare = has_assignment(code, inside) or code.has(inside, ";", "{")
        return None if may_declare else f"({code.spell(inside)})"

    def _guard(self, value: str, outer: _Guard | None, statement: Statement) -> _Guard:
        value = f"{outer.name} && {value}" if outer else value
        self._guards.append(_Guard(f"__is_live_{len(self._guards)}", value, outer, statement))
        return self._guards[-1]


def _may_hold(test: str) -> str:
    return f"(__builtin_constant_p(!{test}) ? !!{test} : true)"


def _is_surely_used(code: Code, index: int) -> bool:
    """Whether the statement evaluates this name, whatever a `?:`, `&&` or `||` in it decides."""
    if code[index - 1] == "sizeof" or code.words[index - 3 : index] == ["(", "void", ")"]:
        return False
    start = index
    for _ in range(_FARTHEST_LOOK_BACK):
        index = min(index - 1, code.partners.get(index - 1, index))
        is_operand = (
            code[index] == "(" and code[index - 1] in _UNEVALUATED and code.skip(index) > start
        )
        is_optional = code[index] == "?" or code[index] + code[index + 1] in ("&&", "||")
        if is_optional or is_operand:
            return False
        if code[index] in ("", ";", "{"):
            break
    return True
