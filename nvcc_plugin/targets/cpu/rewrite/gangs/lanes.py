"""Spells a gang version's declarations, and its loops over lanes."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count

from nvcc_plugin.source.cpp.declarators import ATTRIBUTES
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.rewrite.gangs.effects import Effect, Effects
from nvcc_plugin.targets.cpu.rewrite.gangs.kinds import Kinds
from nvcc_plugin.targets.cpu.rewrite.gangs.neighbours import Neighbours
from nvcc_plugin.targets.cpu.rewrite.gangs.tree import Tree, Variable, require
from nvcc_plugin.targets.cpu.rewrite.unrolling import unrolling_pragma

Work = Sequence[str | range | Variable]
"""What each lane does: text, the source's tokens, and the declarations of stored variables."""

OWN = ".at[__lane].value"
_STACK_BYTES = 128 << 10


class Speller:
    """Each variable gets a name of its own, so that none can hide another when code is moved."""

    def __init__(
        self, tree: Tree, effects: Effects, kinds: Kinds, width: int, *, unrolls: bool
    ) -> None:
        self._tree, self._code, self._effects = tree, tree.code, effects
        self.width, self._unrolls = width, unrolls
        self.every_lane = f"{(1 << width) - 1:#x}U"
        self.replaced: dict[int, tuple[int, str]] = {}
        """For the start of a call that is already made: its end, and what stands for its result."""
        self._numbers = count()
        self._neighbours = Neighbours(tree, kinds)

    def fresh(self, stem: str) -> str:
        return f"__{stem}_{next(self._numbers)}"

    def name(self, variable: Variable) -> str:
        return f"{self._code[variable.name]}__{variable.name}"

    def lanes_of(self, type_: str) -> str:
        return f"{ENGINE}Lanes<{type_}, {self.width}>"

    def marker(self, index: int) -> str:
        """What follows passes for a system header's: the first version gives every warning."""
        return self._code.location(index).marker[:-1] + " 3\n"

    def text(
        self, span: range, bare: Collection[Variable] = (), names: dict[int, str] | None = None
    ) -> str:
        """Stored variables are the running lane's, unless they are `bare`."""
        code = self._code
        parts, is_placed, index = [], False, span.start
        while index < span.stop:
            if self._unrolls and code[index] == "for":
                parts.append(pragma := unrolling_pragma(code, index, self._tree.function))
                is_placed &= not pragma
            gap = code.text[code.tokens[index - 1].end : code.tokens[index].start]
            if not is_placed or "\n" in gap:
                parts.append(self.marker(index))
                is_placed = True
            elif gap:
                parts.append(" ")
            if index in self.replaced:
                index, result = self.replaced[index]
                parts.append(result)
                continue
            instead = (names or {}).get(index) or self._mention(index, bare)
            parts.append(code.edited(index, instead))
            index += 1
        return "".join(parts) + " "

    def declaration(self, variable: Variable, bare: Collection[Variable] = ()) -> str:
        """Unless it is stored, its name is const, so a change that was not seen cannot compile."""
        name, alias = self.name(variable), ""
        if variable.kind != "stored" and variable.writes:
            name, alias = f"{name}_now", f"const auto& {name} = {name}_now; "
        elif variable.kind != "stored" and not self._tree.is_const(variable):
            name = f"const {name}"
        part = self.text(variable.part, bare, {variable.name: name})
        return f"{self.text(variable.specifiers)}{part}; {alias}"

    def change(self, variable: Variable, statement: range) -> str:
        """Of a uniform or strided variable, for all lanes at once."""
        target = self.name(variable) + ("_offset" if variable.kind == "strided" else "_now")
        text = f"{self.text(statement, names=dict.fromkeys(variable.writes, target))}; "
        is_by_amount = variable.kind == "strided" and self._code[statement.start + 2] == "="
        return text + (self._assume_whole(statement[3:]) if is_by_amount else "")

    def assumptions(self, variable: Variable) -> str:
        """What only the compiler can know of a variable that is not stored."""
        if not variable.value or variable not in self._neighbours.variables:
            return ""
        return self._assume_whole(variable.value)

    def _assume_whole(self, value: range) -> str:
        return f"static_assert(::std::is_integral_v<decltype(+({self.text(value)}))>); "

    def storage(self, variable: Variable) -> str:
        code, tree, name = self._code, self._tree, self.name(variable)
        require(not code.has(variable.specifiers, *ATTRIBUTES, "register", "constexpr"))
        require(not tree.is_reference(variable) and code[variable.name + 2] != "]")
        if code.has(variable.specifiers, "auto"):
            require(variable.value and code[variable.value.start] != "{")
            value = self.text(variable.value or range(0))
            text = f"typedef ::std::decay_t<decltype({value})> {name}_type; "
        else:
            declarator = self.text(variable.declarator, names={variable.name: f"{name}_type"})
            text = f"typedef {self.text(variable.specifiers)}{declarator}; "
        return text + self.array_for(variable)

    def array_for(self, variable: Variable) -> str:
        name = self.name(variable)
        text = f"{self.lanes_of(f'{ENGINE}Unqualified<{name}_type>')} {name}; "
        if self._tree.is_scalar(variable):
            return text
        large = sum(not self._tree.is_scalar(each) for each in self._tree.variables)
        return f"{text}static_assert(sizeof {name} <= {_STACK_BYTES // large}); "

    def is_vectorisable(self, work: Work) -> bool:
        spans = list(_spans(work))
        if any(Effect.SERIAL in self._effects.of(each) for each in spans):
            return False
        return not any(map(self.uses_own_array, spans))

    def uses_own_array(self, span: range) -> bool:
        mentioned = filter(None, map(self._tree.meanings.get, span))
        return any(each.kind == "stored" and self._tree.is_array(each) for each in mentioned)

    def loop(self, work: Work, mask: str) -> str:
        """Does the work in each lane of the mask. Only a loop over all lanes can be vectorised."""
        bare = self._bare_in(work)
        is_vectorisable = self.is_vectorisable(work)
        if mask == self.every_lane:
            return self._whole_loop(work, bare) if is_vectorisable else self._counted(work, bare)
        body = f"const int __lane = __builtin_ctz(__rest); {self._body(work, bare)}"
        some = f"for (unsigned __rest = {mask}; __rest; __rest &= __rest - 1) {{ {body} }} "
        if is_vectorisable:
            return f"if ({mask} == {self.every_lane}) {self._whole_loop(work, bare)} else {some}"
        return some

    def _whole_loop(self, work: Work, bare: set[Variable]) -> str:
        meanings, last = self._tree.meanings, self.width - 1
        indexes = {
            self.fresh("first"): inside
            for span in _spans(work)
            for inside in self._neighbours.indexes_in(span)
            if not any(meanings.get(each) in bare for each in inside)
        }
        text = ""
        if indexes:
            firsts = [
                part for name, each in indexes.items() for part in (f"{name} = (", each, "); ")
            ]
            text += f"long {', '.join(indexes)}; {{ const int __lane = {last}; "
            text += f"{self._body(firsts, set())} }} "
        kept = dict(self.replaced)
        for name, each in indexes.items():
            self.replaced[each.start - 1] = each.stop + 1, f"[{name} - {last} + __lane]"
        # Unrolled once it is vectorised, it leaves its arrays in registers.
        text += f"\n#pragma GCC unroll {self.width // 8}\n" * self._unrolls
        text += self._counted(work, bare)
        self.replaced = kept
        return f"{{ {text}}} "

    def _counted(self, work: Work, bare: set[Variable]) -> str:
        head = f"for (int __lane = 0; __lane < {self.width}; ++__lane)"
        return f"{head} {{ {self._body(work, bare)} }} "

    def _bare_in(self, work: Work) -> set[Variable]:
        """Those that are declared as in the source, since they end with the lane's turn."""
        tree = self._tree
        tokens = {index for span in _spans(work) for index in span}
        copied = {index for each in work if isinstance(each, range) for index in each}
        return {each for each in tree.variables if each.name in copied} | {
            each
            for each in work
            if isinstance(each, Variable) and tree.is_scalar(each) and not each.is_exposed
            if tokens.issuperset(each.mentions)
        }

    def _body(self, work: Work, bare: set[Variable]) -> str:
        spans, first = list(_spans(work)), "__gang.first_thread"
        x = f"unsigned(int({first}.x) + __lane)"
        text = f"const ::uint3 threadIdx = {{{x}, {first}.y, {first}.z}}; "
        if any(Effect.THREAD_INDEX in self._effects.of(each) for each in spans):
            text += "::threadIdx = threadIdx; "
        tokens = {index for span in spans for index in span}
        text += "".join(map(self._formula, self._formulas_for(tokens, bare)))
        for each in work:
            if isinstance(each, Variable):
                text += self.declaration(each, bare) if each in bare else self._stored(each, bare)
            else:
                text += each if isinstance(each, str) else self.text(each, bare)
        return text

    def _formulas_for(self, tokens: set[int], bare: set[Variable]) -> list[Variable]:
        needed: list[Variable] = []
        for variable in reversed(self._tree.variables):
            is_formula = variable.kind in ("derived", "strided") and variable not in bare
            if is_formula and not tokens.isdisjoint(variable.mentions):
                needed.append(variable)
                tokens = tokens.union(variable.part)
        return needed[::-1]

    def _formula(self, variable: Variable) -> str:
        name = self.name(variable)
        offset = f"{name}_now += {name}_offset; " if variable.kind == "strided" else ""
        return self.declaration(variable) + offset

    def _stored(self, variable: Variable, bare: set[Variable]) -> str:
        """It is made in its place, since it may point into itself."""
        name, value = self.name(variable), variable.value
        given = self.text(value or range(variable.declarator.stop, variable.part.stop), bare)
        if value and self._code[value.start] != "{":
            given = f"{{{given}}}" if self._tree.is_array(variable) else f"({given})"
        place = f"(void*)__builtin_addressof({name}{OWN})"
        return f"::new ({place}) {ENGINE}Unqualified<{name}_type>{given}; "

    def _mention(self, index: int, bare: Collection[Variable]) -> str | None:
        variable = self._tree.meanings.get(index)
        if not variable:
            return None
        name = self.name(variable)
        if variable.kind == "shared":  # Its own statement has the engine's reference made.
            return name if self._code.has(range(variable.name, index), ";") else None
        if variable.lacks_type and index == variable.name:
            return self._code.spell(variable.specifiers) + f" {name}"
        if variable.kind != "stored" or variable in bare:
            return name
        is_as_stored = self._tree.is_scalar(variable) or not self._tree.is_const(variable)
        return name + OWN if is_as_stored else f"static_cast<{name}_type&>({name}{OWN})"


def _spans(work: Work) -> Iterator[range]:
    for each in work:
        if not isinstance(each, str):
            yield each.part if isinstance(each, Variable) else each
