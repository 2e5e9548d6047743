"""Pairs the `<` and `>` of template arguments, which only their neighbours tell from comparisons.

Between two `;`, in one pair of brackets, each `<` after a name is a candidate. If there are more
of them than of `>`, as in `kernel<N < 32>`, those after a name that is also used alone give way.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nvcc_plugin.source.tokens import Token

_ALWAYS_OPENS = ("template", "static_cast", "reinterpret_cast", "const_cast", "dynamic_cast")
_MATTERS = frozenset("<>=;()[]{}")
_NAMES_TYPE = ("struct", "class", "union", "using", "concept")


@dataclass
class _Run:
    """The candidates so far in one pair of brackets."""

    angles: list[int] = field(default_factory=list)
    depth: int = 0
    in_template_head: bool = False


def pair_angles(tokens: Sequence[Token], brackets: Mapping[int, int]) -> dict[int, int]:
    """Maps each `<` and `>` around template arguments or parameters to its partner."""
    return _Pairing(tokens, brackets).partners


class _Pairing:
    def __init__(self, tokens: Sequence[Token], brackets: Mapping[int, int]) -> None:
        self._tokens = tokens
        self._words = [*(token.text for token in tokens), "", "", ""]
        self._values = {"warpSize"} | {
            word
            for index, word in enumerate(self._words[: len(tokens)])
            if self._words[index + 1] not in ("<", "(")
            and self._words[index - 1] not in _NAMES_TYPE
        }
        self.partners: dict[int, int] = {}
        runs = [_Run()]
        for index in (index for index, word in enumerate(self._words) if word in _MATTERS):
            if brackets.get(index, index) > index:
                runs.append(_Run())
            elif index in brackets:
                self._settle(runs.pop())
            if self._ends_run(index, runs[-1]):
                self._settle(runs[-1])
                runs[-1] = _Run()
            else:
                self._note(index, runs[-1])
        self._settle(runs[0])

    def _ends_run(self, index: int, run: _Run) -> bool:
        word, following = self._words[index : index + 2]
        if word == "=":
            is_comparison = following == "=" or self._words[index - 1] in ("=", "!", "<", ">")
            return not is_comparison and not (run.in_template_head and run.depth)
        if word == "}":
            return following in ("[", "~", "{") or following.isidentifier()
        return word == ";" or self._words[index : index + 3] == ["<"] * 3

    def _note(self, index: int, run: _Run) -> None:
        word, before = self._words[index], self._words[index - 1]
        if word not in ("<", ">") or before == "operator" or self._is_joined(index, "="):
            return
        if word == "<" and before.isidentifier() and self._words[index + 1] != "<":
            run.angles.append(index)
            run.depth += 1
            run.in_template_head |= before == "template"
        elif word == ">" and run.depth and self._words[index - 2 : index] != ["<", "="]:
            run.angles.append(index)
            run.depth -= 1

    def _is_joined(self, index: int, following: str) -> bool:
        return (
            self._words[index + 1] == following
            and self._tokens[index].end == self._tokens[index + 1].start
        )

    def _settle(self, run: _Run) -> None:
        pairs, unclosed = self._match(run.angles)
        if unclosed and pairs:
            doubtful = [i for i in run.angles if i >= unclosed[0] and self._words[i] == "<"]
            doubtful.sort(key=lambda index: (self._doubt(index), index), reverse=True)
            comparisons = set(doubtful[: len(unclosed)])
            pairs, _ = self._match([each for each in run.angles if each not in comparisons])
        self.partners |= pairs

    def _doubt(self, index: int) -> int:
        """How likely this `<` is to compare."""
        name, before, owner = (self._words[index - back] for back in (1, 2, 3))
        if name in _ALWAYS_OPENS or before == "template":
            return 0
        is_member = before in (".", "->") or (before == "::" and owner == ">")
        return 2 if is_member or (name in self._values and owner != "std") else 1

    def _match(self, angles: list[int]) -> tuple[dict[int, int], list[int]]:
        pairs: dict[int, int] = {}
        opened: list[int] = []
        for index in angles:
            if self._words[index] == "<":
                opened.append(index)
            elif opened:
                pairs[index] = opened.pop()
                pairs[pairs[index]] = index
        return pairs, opened
