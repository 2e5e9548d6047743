"""Sorts a function's variables by how a gang holds them.

uniform   All lanes agree on it, so there is one.
derived   A fixed formula of `threadIdx`. Each loop over lanes works it out anew, since only then
          does the compiler see that neighbouring lanes use neighbouring elements.
strided   The counter of a grid-stride loop: a derived start, plus one offset for all lanes.
stored    Any other. It is an array with an element for each lane.
shared    It is `__shared__`.
"""

import re
from collections.abc import Sequence

from nvcc_plugin.source.cpp.declarators import BEFORE_EXPRESSION, TYPE_WORDS, split_at_commas
from nvcc_plugin.targets.cpu.rewrite.gangs.effects import Effect, Effects
from nvcc_plugin.targets.cpu.rewrite.gangs.tree import Node, Tree, Variable, require

_ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=")
_STEPS = ("++", "--")
_BUILT_IN = ("threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize")
_IN_A_FORMULA = {*_BUILT_IN, *TYPE_WORDS, "size_t", "const", "min", "max", "true", "false"}
_IN_A_FORMULA |= {"static_cast", "reinterpret_cast", "sizeof", "int64_t", "uint32_t", "uint"}
_BLOCK_START = r"(?:blockIdx\.x\*blockDim\.x|blockDim\.x\*blockIdx\.x)"
_THREAD_NUMBER = re.compile(
    rf"threadIdx\.x(?:\+\(?{_BLOCK_START}\)?)?|\(?{_BLOCK_START}\)?\+threadIdx\.x"
)
WHOLE_NUMBER = re.compile(r"const|constexpr|int|long|unsigned|size_t|u?int(?:32|64)_t|uint")
_BEFORE_WHOLE = ("(", "{", ",", "=", "?", ":")
_AFTER_WHOLE = (")", "}", ",", ";", ":")
"""What an operand stands between if a reference may be bound to it."""
_SHORT_CUTS = ("&&", "||", "?", "and", "or")
_LOOSER_THAN_COMPARISON = ("(", "&&", "||", ";")


class Kinds:
    def __init__(self, tree: Tree, effects: Effects, given_uniform: Sequence[bool]) -> None:
        self._tree, self._code, self._effects = tree, tree.code, effects
        self._given = dict(zip(tree.parameters, given_uniform, strict=True))
        self._statements = {
            index: node
            for node in tree.root.walk()
            if node.form == "expression"
            for index in node.expression
        }
        for variable in tree.variables:
            self._find_changes(variable)
        self._sort()

    def is_uniform(self, span: range) -> bool:
        """Whether every lane would get the same value, and none would change anything."""
        code, tree = self._code, self._tree
        for index in span:
            variable = tree.meanings.get(index)
            is_row = code[index + 1] == "." and code[index + 2] in ("y", "z")
            is_x = code[index] == "threadIdx" and not variable and not is_row
            varies = is_x or (variable and variable.kind not in ("uniform", "shared"))
            if varies and not self._names_a_warp(index):
                return False
        return self.is_harmless(span)

    def is_harmless(self, span: range) -> bool:
        """Whether it changes nothing, and so may be worked out more or less often."""
        tree = self._tree
        if any(tree.operator(index) in (*_ASSIGNMENTS, *_STEPS) for index in span):
            return False
        if any(name in tree.meanings for name, _ in self._effects.calls_in(span)):
            return False
        return Effect.IMPURE not in self._effects.of(span)

    def is_formula(self, span: range, until: int, *, is_reached: bool = True) -> bool:
        """Whether it reads no memory, cannot trap, and keeps its value as far as `until`.

        Some lane works it out anyway if it `is_reached`, so then no constant divisor is zero.
        """
        code, tree = self._code, self._tree
        is_reached &= not any(tree.operator(each) in _SHORT_CUTS for each in span)
        is_address = code[span.start] == "&" and code[span.start + 2] == "["
        is_address = is_address and code.skip(span.start + 2) == span.stop
        for index in span:
            word = tree.operator(index)
            if variable := tree.meanings.get(index):
                is_kept = not any(span.start < each < until for each in variable.writes)
                is_place = variable.kind == "shared" and tree.is_array(variable)
                if not (is_place or (is_kept and variable.kind not in ("stored", "shared"))):
                    return False
                if not (is_place or tree.is_scalar(variable)) and self._objects_may_read():
                    return False
            elif code.is_name(index):
                is_field = (
                    code[index - 1] == "." and code[code.angles.get(index + 1, index) + 1] != "("
                )
                if not (word in _IN_A_FORMULA or is_field or self._is_fixed(index)):
                    return False
            elif word in ("/", "%"):
                if not (self._number_at(index + 1) or (is_reached and self._is_fixed(index + 1))):
                    return False
            elif word == "*" and code[index + 1] not in (")", ">"):
                if not self._ends_operand(index - 1):
                    return False
            elif word in ("->", "{") or (word == "[" and not (is_address and index == span[2])):
                return False
        return self.is_harmless(span)

    def is_whole_number(self, variable: Variable) -> bool:
        """Of 32 bits or more."""
        return all(map(WHOLE_NUMBER.fullmatch, self._tree.type_words(variable)))

    def changed_by(self, statement: Node) -> Variable | None:
        """The variable, if this only steps it or gives it a uniform value."""
        tree, span = self._tree, statement.expression
        if len(span) == 3 and tree.operator(span[1]) in _STEPS:
            return tree.meanings.get(span[0]) or tree.meanings.get(span[2])
        sign = tree.operator(span.start + 1)
        if len(span) < 3 or sign not in _ASSIGNMENTS or len(split_at_commas(self._code, span)) > 1:
            return None
        return tree.meanings.get(span[0]) if self.is_uniform(span[1 + len(sign) :]) else None

    def _objects_may_read(self) -> bool:
        """Whether using one may read memory, with no call or bracket to show for it."""
        return self._effects.objects_may_refer or bool(self._effects.functions_named("operator"))

    def _sort(self) -> None:
        """All that could be uniform start so, and drop out until the rest bear each other out."""
        tree, code = self._tree, self._code
        for each in tree.variables:
            is_shared = code.has(each.specifiers, "__shared__")
            is_static = code.has(each.specifiers, "static", "extern", "thread_local")
            require(is_shared or not is_static or code.has(each.specifiers, "constexpr"))
            each.kind = "shared" if is_shared else "uniform" if self._may_be_one(each) else "stored"
        while dropped := [
            each for each in tree.variables if each.kind == "uniform" and not self._holds(each)
        ]:
            for each in dropped:
                each.kind = "stored"
        for each in tree.variables:
            if each.kind == "stored" and not each.is_exposed and tree.is_scalar(each):
                if each.is_parameter or not each.value:
                    continue
                if self.is_formula(each.value, each.scope.span.stop):
                    is_strided = self._is_strided(each)
                    each.kind = "strided" if is_strided else "stored" if each.writes else "derived"

    def _may_be_one(self, variable: Variable) -> bool:
        tree = self._tree
        if tree.is_reference(variable):
            return False
        if variable.is_parameter:
            is_plain = tree.is_scalar(variable) or self._is_only_read(variable)
            return self._given[variable] and is_plain and not variable.is_exposed
        is_plain = tree.is_scalar(variable) and not variable.is_exposed
        return bool(variable.value) and (is_plain or tree.is_const(variable))

    def _is_only_read(self, variable: Variable) -> bool:
        """Made const, an object could answer with another overload of a method or an operator."""
        code, operators = self._code, self._effects.functions_named("operator")
        if variable.writes or any(each.scope.classes for each in operators):
            return False
        for mention in variable.mentions:
            end = self._object_around(variable, mention)[1]
            if code[mention + 1] == "[" or code[code.angles.get(end, end - 1) + 1] == "(":
                return False
            if code[mention - 2] + code[mention - 1] == "*)":  # It may cast an array's const away.
                return False
        return True

    def _holds(self, variable: Variable) -> bool:
        if self._code.has(variable.specifiers, "constexpr"):
            return True
        if variable.value and not variable.is_parameter and not self.is_uniform(variable.value):
            return False
        return all(self._is_written_by_all(variable, each) for each in variable.writes)

    def _is_written_by_all(self, variable: Variable, write: int) -> bool:
        """A loop that does not wait may run lane by lane, so it writes only its own counters."""
        statement = self._statements.get(write)
        if not statement or self.changed_by(statement) is not variable:
            return False
        if statement in variable.scope.steps:
            return True
        for node in statement.ancestors():
            if node is variable.scope and node.form == "block":
                return True
            is_kept = node.form != "loop" or self._effects.of(node.span) & Effect.WAIT
            if node.form == "switch" or not is_kept or not self.is_uniform(node.expression):
                return False
            if node is variable.scope:
                break
        return True

    def _is_strided(self, variable: Variable) -> bool:
        if len(variable.writes) != 1 or not self.is_whole_number(variable):
            return False
        step = self._statements.get(variable.writes[0])
        if not step or step not in variable.scope.steps or self.changed_by(step) is not variable:
            return False
        return self._tree.operator(step.expression[1]) in ("+=", "-=", *_STEPS)

    def _find_changes(self, variable: Variable) -> None:
        """What this misses does not compile: see `Speller.declaration`."""
        code, tree = self._code, self._tree
        for mention in variable.mentions:
            start, stop = self._object_around(variable, mention)
            before, after = tree.operator(start - 1), tree.operator(stop)
            is_followed = after in ("[", "->", "(")
            if (
                after in _STEPS
                or (before in _STEPS and not is_followed)
                or (after in _ASSIGNMENTS and before != "*")
            ):
                variable.writes.append(mention)
            elif not is_followed and self._is_address_taken(variable, start, stop):
                variable.is_exposed = True
        if variable.value and tree.is_reference(variable):
            for index in variable.value:
                if (other := tree.meanings.get(index)) and code[index + 1] not in ("[", "->"):
                    is_index = code[code.enclosing(index)] == "["
                    other.is_exposed |= not is_index and code[index - 1] != "*"

    def _object_around(self, variable: Variable, mention: int) -> tuple[int, int]:
        """It grows by its members, and by parentheses that are no call's."""
        code = self._code
        start, stop = mention, mention + 1
        while True:
            is_call = code.is_name(start - 2) and code[start - 2] not in BEFORE_EXPRESSION
            if code[stop] == "." and not self._tree.is_scalar(variable):
                stop += 2
            elif code[start - 1] + code[stop] == "()" and not (is_call or code[start - 2] == ">"):
                start, stop = start - 1, stop + 1
            else:
                return start, stop

    def _is_address_taken(self, variable: Variable, start: int, stop: int) -> bool:
        """A const reference counts too, except to a parameter, which outlives whatever keeps it."""
        code, tree = self._code, self._tree
        if tree.operator(start - 1) == "&":
            return not self._ends_operand(start - 2)
        if tree.operator(start - 1) not in _BEFORE_WHOLE or code[stop] not in _AFTER_WHOLE:
            return False
        if self._effects.objects_may_refer and not variable.is_parameter:
            return True
        opening = code.enclosing(start)
        while code[opening] == "(" and code[opening - 1] in _BEFORE_WHOLE:
            opening = code.enclosing(opening)
        called = code[code.angles.get(opening - 1, opening) - 1]
        return any(
            code.has(each, "&") and not (variable.is_parameter and code[each.start] == "const")
            for function in self._effects.functions_named(called)
            for each in split_at_commas(code, code.inside(function.parameters))
        )

    def _ends_operand(self, index: int) -> bool:
        """Parentheses that could be a cast's do not."""
        code = self._code
        if code[index] == ")":
            inside = code.inside(code.partners[index])
            return any(self._is_value(each) for each in inside) and code[index - 1] != "*"
        is_name = code.is_name(index) and code[index] not in BEFORE_EXPRESSION
        return is_name or code[index] == "]" or code.tokens[index].kind == "number"

    def _is_value(self, index: int) -> bool:
        is_number = self._code.tokens[index].kind == "number"
        return is_number or index in self._tree.meanings or self._code[index] in _BUILT_IN

    def _is_fixed(self, index: int) -> bool:
        """Whether it is a global constant, or a parameter of the function's template."""
        code = self._code
        if variable := self._tree.meanings.get(index):
            return code.has(variable.specifiers, "constexpr") or bool(self._number_at(index))
        return self._constant_at(index) is not None

    def _constant_at(self, index: int) -> str | None:
        code = self._code
        if not code.is_name(index) or "::" in (code[index - 1], code[index + 1]):
            return None
        return self._effects.constants.value_of(code[index], self._tree.function)

    def _number_at(self, index: int) -> int | None:
        """The value of a whole number, or of a name that plainly stands for one."""
        code, text = self._code, self._code[index]
        if variable := self._tree.meanings.get(index):
            is_fixed = self._is_constant(variable) and self.is_whole_number(variable)
            text = code.spell(variable.value) if variable.value and is_fixed else ""
        elif text == "(" and code[index + 2] == ")":
            text = code[index + 1]
        else:
            text = self._constant_at(index) or text
        return int(text.rstrip("uU")) if re.fullmatch(r"[1-9]\d*[uU]?", text) else None

    def _names_a_warp(self, index: int) -> bool:
        """Whether a thread's number only tells its warp here, as in `tid / 32` or `tid < 32`."""
        code, tree = self._code, self._tree
        variable = tree.meanings.get(index)
        is_x = code.words[index + 1 : index + 3] == [".", "x"]
        if not (self._is_thread_number(variable) if variable else is_x):
            return False
        at = index + (1 if variable else 3)
        before, sign = tree.operator(index - 1), tree.operator(at)
        number = self._number_at(at + len(sign)) or 1
        after = tree.operator(code.skip(at + len(sign)))
        if sign == "/":
            return number % 32 == 0 and before in (*_LOOSER_THAN_COMPARISON, "=", "+")
        fits = number >= 5 if sign == ">>" else sign in ("<", ">=") and number % 32 == 0
        ends = after in (")", "&&", "||", ";", ",", "?", "==")
        return fits and ends and before in (*_LOOSER_THAN_COMPARISON, "=")

    def _is_constant(self, variable: Variable) -> bool:
        return not (variable.writes or variable.is_exposed or variable.is_parameter)

    def _is_thread_number(self, variable: Variable) -> bool:
        if not (variable.value and self._is_constant(variable) and self.is_whole_number(variable)):
            return False
        is_built_in = not any(each in self._tree.meanings for each in variable.value)
        spelled = "".join(self._code[each] for each in variable.value)
        return is_built_in and bool(_THREAD_NUMBER.fullmatch(spelled))
