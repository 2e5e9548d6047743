"""Finds the indexes that rise by one from each lane to the next.

The compiler cannot tell, since `threadIdx.x` is unsigned and a sum with it might wrap round. So
such an index is worked out once, for the last lane, and each lane counts back from that.
"""

from collections.abc import Iterator

from nvcc_plugin.targets.cpu.rewrite.gangs.kinds import WHOLE_NUMBER, Kinds
from nvcc_plugin.targets.cpu.rewrite.gangs.tree import Tree, Variable

_IN_A_SUM = ("+", "-", "*", "/", "%", ".", "(")


class Neighbours:
    def __init__(self, tree: Tree, kinds: Kinds) -> None:
        self._tree, self._code, self._kinds = tree, tree.code, kinds
        self.variables: set[Variable] = set()
        """Those that rise, provided that their values are sums of whole numbers."""
        for each in tree.variables:
            is_formula = each.kind in ("derived", "strided") and kinds.is_whole_number(each)
            if is_formula and each.value and self._rises(each.value):
                self.variables.add(each)

    def indexes_in(self, span: range) -> Iterator[range]:
        """Each without its brackets."""
        code = self._code
        if any(code[each + 1] == "[" for each in code.find_all("operator")):
            return  # The index's type might choose among overloads.
        for inside in map(code.inside, code.find_in(span, "[")):
            rises = inside and self._rises(inside)
            if rises and self._kinds.is_formula(inside, inside.stop, is_reached=False):
                yield inside

    def _rises(self, span: range) -> bool:
        code, tokens = self._code, list(self._code.outermost(span))
        signs = [each for each in tokens if code.tokens[each].kind == "punctuation"]
        if any(self._tree.operator(each) not in _IN_A_SUM for each in signs):
            return False
        cuts = [i for i in signs if code[i] in "+-" and (i - 1 not in signs and i != span.start)]
        starts, stops = [span.start, *(each + 1 for each in cuts)], [*cuts, span.stop]
        terms = [each for each in map(range, starts, stops) if not self._kinds.is_uniform(each)]
        if len(terms) != 1 or (terms[0].start != span.start and code[terms[0].start - 1] == "-"):
            return False
        return self._is_rising_operand(terms[0])

    def _is_rising_operand(self, span: range) -> bool:
        code = self._code
        if code[span.start] != "(":
            is_index = code.words[span.start : span.stop] == ["threadIdx", ".", "x"]
            variable = self._tree.meanings.get(span.start)
            return len(span) == 1 and variable in self.variables if variable else is_index
        inside, rest = code.inside(span.start), range(code.skip(span.start), span.stop)
        if not rest:
            return self._rises(inside)
        is_cast = all(WHOLE_NUMBER.fullmatch(code[each]) for each in inside)
        # A cast of a sum could hide a fraction in it.
        return is_cast and code[rest.start] != "(" and self._is_rising_operand(rest)
