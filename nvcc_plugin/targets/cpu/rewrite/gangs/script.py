"""Collects the text of one function's gang version.

What each lane has to do is held back, so that neighbouring statements share one loop over lanes.
"""

from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.rewrite.gangs.effects import Effects
from nvcc_plugin.targets.cpu.rewrite.gangs.kinds import Kinds
from nvcc_plugin.targets.cpu.rewrite.gangs.lanes import Speller
from nvcc_plugin.targets.cpu.rewrite.gangs.tree import Tree, Variable

LOGIC = ("&&", "||")


class Script:
    def __init__(self, tree: Tree, effects: Effects, kinds: Kinds, speller: Speller) -> None:
        self.tree, self.effects, self.kinds, self.speller = tree, effects, kinds, speller
        self.work: list[str | range | Variable] = []
        self.gains = False
        """Whether any of it is faster than running thread by thread."""
        self._text: list[str] = []

    def __str__(self) -> str:
        return "".join(self._text)

    def add(self, text: str) -> None:
        """Before what the lanes have still to do."""
        self._text.append(text)

    def flush(self, mask: str) -> None:
        if self.work:
            self.gains |= self.speller.is_vectorisable(self.work)
            self.add(self.speller.loop(self.work, mask))
            self.work = []

    def write(self, text: str, mask: str) -> None:
        """After all that the lanes have still to do."""
        self.flush(mask)
        self.add(text)

    def test(self, condition: range, mask: str, type_: str = "bool") -> str:
        """Declares the mask of the lanes in which it holds, once it is converted to the type."""
        speller = self.speller
        flags, taken = speller.fresh("flags"), speller.fresh("mask")
        self.write(f"int {flags}[{speller.width}] = {{}}; ", mask)
        if type_ == "bool" and self.kinds.is_formula(condition, condition.stop):
            work = [f"{flags}[__lane] = -(", *self._without_jumps(condition), "); "]
            self.add(speller.loop(work, speller.every_lane))
        else:
            work = [f"{flags}[__lane] = ({type_})(", condition, ") ? -1 : 0; "]
            self.add(speller.loop(work, mask))
        self.add(f"const unsigned {taken} = {ENGINE}mask_of({flags}) & {mask}; ")
        return taken

    def _without_jumps(self, formula: range) -> list[str | range]:
        """`a && b` as `bool(a) & bool(b)`, which binds in the same way."""
        code = self.tree.code
        if code[formula.start] == "(" and code.skip(formula.start) == formula.stop:
            return ["(", *self._without_jumps(formula[1:-1]), ")"]
        signs = [each for each in code.outermost(formula) if self.tree.operator(each) in LOGIC]
        if not signs or code.has(formula, "?", ",", "and", "or"):
            return ["bool(", formula, ")"]
        work: list[str | range] = []
        start = formula.start
        for sign in signs[::2]:
            work += [*self._without_jumps(range(start, sign)), f" {code[sign]} "]
            start = sign + 2
        return work + self._without_jumps(range(start, formula.stop))
