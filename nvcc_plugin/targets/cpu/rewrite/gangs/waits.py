"""Takes the calls that wait out of their expressions, and makes each once for the whole gang."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from nvcc_plugin.source.cpp.declarators import split_at_commas
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.rewrite.gangs.effects import SHUFFLES, VOTES, Effect
from nvcc_plugin.targets.cpu.rewrite.gangs.lanes import OWN
from nvcc_plugin.targets.cpu.rewrite.gangs.script import LOGIC, Script
from nvcc_plugin.targets.cpu.rewrite.gangs.tree import require


class Helper(NamedTuple):
    """The gang version of a device function that waits."""

    function: Function
    name: str
    text: str
    parts_lanes: bool


HelperMaker = Callable[[Function, Sequence[bool], bool], Helper]
"""It is told which arguments are uniform, and whether every lane makes the call."""


class Waits:
    def __init__(self, script: Script, helper_for: HelperMaker) -> None:
        self._script, self._helper_for = script, helper_for
        self._tree, self._kinds, self._speller = script.tree, script.kinds, script.speller
        self._code, self._effects = script.tree.code, script.effects
        self.has_parted = False
        """Whether some lanes may have skipped a wait. A GPU could match them up with the others at
        a later one, which a gang cannot."""

    def make(self, span: range, mask: str) -> None:
        """Makes the calls in an expression that wait, innermost first, for the whole gang."""
        code = self._code
        calls = sorted(self._effects.calls_in(span), key=lambda call: code.skip(call[1]))
        for name, opening in calls:
            if self._effects.of_call(name) & Effect.WAIT:
                require(not self.has_parted and self._is_always_reached(name, span))
                self._script.gains = True
                arguments = split_at_commas(code, code.inside(opening))
                result = self._wait(range(name, code.skip(opening)), arguments, mask)
                self._speller.replaced[name] = code.skip(opening), result

    def _is_always_reached(self, name: int, span: range) -> bool:
        code = self._code
        before = range(span.start, name)
        if code[name - 1] in (".", "->", "::") or code.has(before, "?", "and", "or", "sizeof", "{"):
            return False
        if any(self._tree.operator(each) in LOGIC for each in before):
            return False
        openings = {opening for _, opening in self._effects.calls_in(span)}
        return all(code.enclosing(each) in openings for each in code.find_in(before, ","))

    def _wait(self, call: range, arguments: list[range], mask: str) -> str:
        """Gives what stands for the call's result."""
        speller, word = self._speller, self._code[call.start]
        if word == "__syncthreads":
            self._script.write(f"{ENGINE}gang_barrier(); ", mask)
            return "void()"
        if word not in ("__syncwarp", *SHUFFLES, *VOTES):
            return self._call(call, arguments, mask)
        # With one mask for all, the lanes that take part are just those that are here.
        require(not arguments or self._kinds.is_uniform(arguments[0]))
        if word == "__syncwarp":
            self._script.flush(mask)
            return "void()"
        require(len(arguments) == 2 if word in VOTES else len(arguments) in (3, 4))
        if word in VOTES:
            agreed = self._script.test(arguments[1], mask, "int")
            results = (f"(+{agreed})", f"int({agreed} != 0)", f"int({agreed} == {mask})")
            return results[VOTES.index(word)]
        values, sources = speller.fresh("values"), speller.fresh("sources")
        self._script.add(f"{speller.lanes_of(f'decltype({speller.text(call)})')} {values}; ")
        self._script.add(f"unsigned {sources}[32] = {{}}; ")
        self._script.work += [f"{values}{OWN} = (", arguments[1], f"); {sources}[__lane] = "]
        operands = range(arguments[2].start, call.stop)
        self._script.work += [f"::nvcc_plugin::api::{SHUFFLES[word]}(__lane, ", operands, "; "]
        self._script.write(f"{ENGINE}shuffle({values}, {sources}, {mask}); ", mask)
        return f"{values}.of(__lane)"

    def _call(self, call: range, arguments: list[range], mask: str) -> str:
        code, speller = self._code, self._speller
        found = self._effects.functions_named(code[call.start])
        require(len(found) == 1 and call.start not in self._tree.meanings)
        callee = found[0]
        require(callee.body.stop <= self._tree.function.head.start and not callee.scope.classes)
        require(code[self._effects.name_of(callee) - 1] != "::")
        require(len(split_at_commas(code, code.inside(callee.parameters))) == len(arguments))
        uniform = [self._kinds.is_uniform(each) for each in arguments]
        helper = self._helper_for(callee, uniform, mask == speller.every_lane)
        self.has_parted |= helper.parts_lanes
        given = ""
        for argument, is_uniform in zip(arguments, uniform, strict=True):
            text = speller.text(argument)
            if not is_uniform:
                lanes = speller.lanes_of(f"::std::decay_t<decltype({text})>")
                self._script.add(f"{lanes} {(text := speller.fresh('argument'))}; ")
                self._script.work += [f"{text}{OWN} = (", argument, "); "]
            given += f", {text}"
        explicit = speller.text(range(call.start + 1, code.partners[call[-1]]))
        made = f"{helper.name}{explicit}(__gang, {mask}{given}); "
        if code[self._effects.name_of(callee) - 1] == "void":
            self._script.write(made, mask)
            return "void()"
        result = speller.fresh("result")
        self._script.write(f"const auto {result} = {made}", mask)
        return f"{result}.of(__lane)"
