"""Lays out a function's control flow for a gang.

A mask says which lanes are at a statement. Where all agree on a condition, the branch or loop stays
as it is, around the loops over lanes. Statements that a gang gains nothing from are copied whole
into one such loop.
"""

from collections.abc import Sequence
from itertools import pairwise

from nvcc_plugin.targets.cpu.rewrite.gangs.effects import Effect
from nvcc_plugin.targets.cpu.rewrite.gangs.lanes import OWN
from nvcc_plugin.targets.cpu.rewrite.gangs.script import Script
from nvcc_plugin.targets.cpu.rewrite.gangs.tree import Node, Variable, require
from nvcc_plugin.targets.cpu.rewrite.gangs.waits import Waits


class Flow:
    def __init__(self, script: Script, waits: Waits) -> None:
        self._script, self._waits = script, waits
        self._tree, self._kinds, self._speller = script.tree, script.kinds, script.speller
        self._code, self._effects = script.tree.code, script.effects
        self._function, self._all = script.tree.function, script.speller.every_lane

    def block(self, statements: Sequence[Node], mask: str, opening: str = "") -> None:
        self._script.add(opening + "{ ")
        depth = 1
        for statement in statements:
            self._statement(statement, mask)
            if self._returns(statement) and statement is not statements[-1]:
                rest = self._speller.fresh("mask")
                self._script.write(f"if (const unsigned {rest} = {mask} & __alive) {{ ", mask)
                mask, depth = rest, depth + 1
        self._script.write("} " * depth, mask)

    def _statement(self, node: Node, mask: str) -> None:
        if node.form == "declaration":
            self._declaration(node, mask)
        elif node.form == "alias":
            self._script.write(self._speller.text(node.span), mask)
        elif node.form == "expression":
            self._expression(node, mask)
        elif node.form == "jump":
            self._jump(node, mask)
        elif node.form == "block":
            self._script.flush(mask)
            self.block(node.parts, mask)
        elif node.form == "if" and self._is_worth_a_branch(node):
            self._branch(node, mask)
        elif node.form == "loop" and self._is_for_the_gang(node):
            self._loop_that_waits(node, mask)
        elif node.form == "loop" and self._is_worth_turning(node):
            self._turned_loop(node, mask)
        else:
            self._copy(node, mask)

    def _declaration(self, node: Node, mask: str) -> None:
        speller = self._speller
        if node.variables[0].kind == "shared":
            self._script.write(speller.text(node.span), mask)
        for each in node.variables:
            name = speller.name(each)
            if each.kind == "shared":  # The first reference is thread-local, and so slow.
                self._script.add(f"auto& {name} = {self._code[each.name]}; ")
            elif each.kind == "stored":
                self._waits.make(each.part, mask)
                self._script.add(speller.storage(each))
                self._script.work.append(each)
            else:
                if not self._kinds.is_formula(each.value or each.part, each.part.stop):
                    self._script.flush(mask)
                self._script.add(speller.declaration(each) + speller.assumptions(each))
                if each.kind == "strided":
                    self._script.add(f"decltype({name}_now) {name}_offset = 0; ")

    def _expression(self, node: Node, mask: str) -> None:
        changed = self._kinds.changed_by(node)
        if changed and changed.kind in ("uniform", "strided"):
            self._script.write(self._speller.change(changed, node.expression), mask)
        elif node.expression:
            self._waits.make(node.expression, mask)
            if self._speller.replaced.get(node.expression.start, (0,))[0] != node.expression.stop:
                self._script.work += [node.expression, "; "]

    def _jump(self, node: Node, mask: str) -> None:
        word = self._code[node.span.start]
        if word != "return":
            for each in node.ancestors():
                if each.form == "loop":
                    break
                require(self._kinds.is_uniform(each.expression))
            require(word == "break")
            self._script.write("break; ", mask)
        elif self._function.space == "kernel":
            require(not node.expression)
            self._script.write(f"__alive &= ~{mask}; ", mask)
        else:
            require(node is self._tree.root.parts[-1])
            self._waits.make(node.expression, mask)
            self._script.work += (
                [f"__result{OWN} = (", node.expression, "); "] if node.expression else []
            )

    def _copy(self, node: Node, mask: str) -> None:
        require(not self._is_for_the_gang(node))
        if not self._returns(node):
            self._script.work += [node.span]
            return
        require(self._function.space == "kernel")
        self._script.flush(mask)
        label, speller = self._speller.fresh("returned"), self._speller
        for index in self._code.find_in(node.span, "return"):
            require(self._code[index + 1] == ";")
            speller.replaced[index] = index + 2, f"{{ __alive ^= 1U << __lane; goto {label}; }}"
        self._script.work += ["{ ", node.span, f"}} {label}: ; "]

    def _branch(self, node: Node, mask: str) -> None:
        condition = node.expression
        is_constexpr = self._code[node.span.start + 1] == "constexpr"
        if self._kinds.is_uniform(condition):
            self._script.write(
                f"if {'constexpr ' * is_constexpr}({self._speller.text(condition)}) ", mask
            )
            for arm, opening in zip(node.parts, ("", "else "), strict=False):
                self.block([arm], mask, opening)
            return
        require(not is_constexpr)
        self._check_parting(node)
        self._waits.make(condition, mask)
        taken = self._script.test(condition, mask)
        skipped = self._speller.fresh("mask")
        self._script.add(f"const unsigned {skipped} = {mask} & ~{taken}; ")
        for arm, lanes in zip(node.parts, (taken, skipped), strict=False):
            self.block([arm], lanes, f"if ({lanes}) ")
            self._waits.has_parted |= self._has_wait(arm.span)

    def _loop_that_waits(self, loop: Node, mask: str) -> None:
        require(not self._has_wait(loop.expression))
        is_uniform = self._kinds.is_uniform(loop.expression)
        if not is_uniform:
            self._check_parting(loop)
        self._begin_loop(loop, mask)
        lanes = mask
        if self._returns(loop) or not is_uniform:
            lanes = self._speller.fresh("mask")
            self._script.add(f"unsigned {lanes} = {mask}; ")
        tests_last = self._code[loop.span.start] == "do"
        self._script.add("for (;;) { ")
        if tests_last:
            self.block(loop.parts, lanes)
        if self._returns(loop):
            self._script.add(f"if (!({lanes} &= __alive)) break; ")
        if not is_uniform:
            self._script.add(
                f"if (!({lanes} = {self._script.test(loop.expression, lanes)})) break; "
            )
        elif loop.expression:
            self._script.add(f"if (!({self._speller.text(loop.expression)})) break; ")
        if not tests_last:
            self.block([*loop.parts, *loop.steps], lanes)
        self._script.add("} } ")
        if self._has_wait(loop.span):
            require(not self._waits.has_parted)
            self._waits.has_parted = not is_uniform

    def _check_parting(self, node: Node) -> None:
        """A thread that skips a barrier ends before the others pass it, so it must have no work."""
        if Effect.BARRIER in self._effects.of(node.span):
            require(self._function.space == "kernel" and len(node.parts) == 1)
            for each, parent in pairwise([node, *node.ancestors()]):
                require(parent.form != "block" or parent.parts[-1:] in ([each], []))

    def _turned_loop(self, loop: Node, mask: str) -> None:
        """It turns once for all lanes while they are all in it. Then each finishes by itself."""
        speller = self._speller
        self._script.gains = True
        self._begin_loop(loop, mask)
        lanes = speller.fresh("mask")
        self._script.add(f"unsigned {lanes} = {mask}; if ({lanes} == {self._all}) for (;;) {{ ")
        is_uniform = self._kinds.is_uniform(loop.expression)
        if is_uniform:
            self._script.add(f"if (!({speller.text(loop.expression)})) {{ {lanes} = 0; break; }} ")
        else:
            taken = self._script.test(loop.expression, self._all)
            self._script.add(f"if (({lanes} = {taken}) != {self._all}) break; ")
        self.block([*loop.parts, *loop.steps], self._all)
        self._script.add("} ")
        if not is_uniform or mask != self._all:
            self._script.add(speller.loop(self._rest_of(loop), lanes))
        self._script.add("} ")

    def _begin_loop(self, loop: Node, mask: str) -> None:
        self._script.write("{ ", mask)
        if loop.start:
            self._statement(loop.start, mask)
            self._script.flush(mask)

    def _rest_of(self, loop: Node) -> list[str | range | Variable]:
        """The loop less its start, with counters of the lane's own."""
        if not loop.start:
            return [loop.span]
        counters = [each for each in loop.start.variables if each.writes and each.kind != "stored"]
        names = [self._speller.name(each) for each in counters]
        copies = "".join(f"auto {each}_own = {each}; " for each in names)
        own = "".join(f"auto {each} = {each}_own; " for each in names)
        head = range(loop.span.start, loop.span.start + 2)
        return [f"{copies}{{ {own}", head, range(loop.start.span[-1], loop.span.stop), "} "]

    def _has_wait(self, span: range) -> bool:
        return bool(self._effects.of(span) & Effect.WAIT)

    def _returns(self, node: Node) -> bool:
        return self._code.has(node.span, "return")

    def _is_for_the_gang(self, node: Node) -> bool:
        """Whether it cannot be copied for each lane."""
        if self._has_wait(node.span) or self._code.has(node.span, "__shared__"):
            return True
        outer = set(node.ancestors())
        return any(self._target_of(each) in outer for each in node.walk())

    def _target_of(self, node: Node) -> Node | None:
        """What a `break` or a `continue` leaves."""
        word = self._code[node.span.start] if node.form == "jump" else ""
        forms = {"break": ("loop", "switch"), "continue": ("loop",)}.get(word, ())
        return next((each for each in node.ancestors() if each.form in forms), None)

    def _is_worth_a_branch(self, node: Node) -> bool:
        """The compiler does better with an inner test, which it turns into masked instructions."""
        if self._is_for_the_gang(node) or self._returns(node):
            return True
        if self._kinds.is_uniform(node.expression):
            return True
        if any(each.form == "loop" and self._is_worth_turning(each) for each in node.walk()):
            return True
        is_inner = any(
            each.form != "block" and not self._is_for_the_gang(each) for each in node.ancestors()
        )
        is_guard = self._kinds.is_formula(node.expression, node.expression.stop)
        return (is_guard or not is_inner) and self._speller.is_vectorisable([node.span])

    def _is_worth_turning(self, loop: Node) -> bool:
        code = self._code
        if code[loop.span.start] == "do" or not loop.expression or self._returns(loop):
            return False
        if any(self._target_of(each) is loop for each in loop.walk()):
            return False
        if self._speller.uses_own_array(loop.span) or not self._kinds.is_harmless(loop.expression):
            return False
        counters = loop.start.variables if loop.start else []
        if any(each.writes and each.kind != "stored" for each in counters):
            return True
        # Lanes that count for themselves would each read memory elsewhere.
        inner = [loop.expression, loop.parts[0].span]
        return not code.has(loop.span, "[", "->") and self._speller.is_vectorisable(inner)
