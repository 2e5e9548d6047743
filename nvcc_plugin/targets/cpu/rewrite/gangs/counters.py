"""Reads C's `int k; for (k = 0; ...)` as `for (int k = 0; ...)`, where only such loops use `k`.

All lanes can then share the counter, and the loop can turn once for them all.
"""

from nvcc_plugin.source.cpp.declarators import split_at_commas
from nvcc_plugin.targets.cpu.rewrite.gangs.tree import Node, Tree, Variable

_LASTING = ("static", "extern", "__shared__")


def give_loops_their_counters(tree: Tree) -> None:
    code = tree.code
    starts = [each.start for each in tree.root.walk() if each.start]
    for variable in list(tree.variables):
        is_plain = len(variable.part) == 1 and tree.is_scalar(variable)
        if variable.is_parameter or not is_plain or code.has(variable.specifiers, *_LASTING):
            continue
        own = [each for each in starts if _only_sets(tree, each, variable)]
        loops = [each.parent.span for each in own if each.parent]
        # Nested loops would share it, and its address could outlive them.
        if all(
            sum(mention in each for each in loops) == 1 and code[mention - 1] != "&"
            for mention in variable.mentions
        ):
            for each in own:
                _declare_at(tree, each, variable)
    tree.variables.sort(key=lambda each: each.name)


def _only_sets(tree: Tree, start: Node, variable: Variable) -> bool:
    span = start.expression
    return (
        start.form == "expression"
        and [each for each in variable.mentions if each in span] == [span.start]
        and tree.operator(span.start + 1) == "="
        and len(split_at_commas(tree.code, span)) == 1
    )


def _declare_at(tree: Tree, start: Node, outer: Variable) -> None:
    span, loop = start.expression, start.parent
    assert loop
    mentions = sorted(each for each in outer.mentions if each in loop.span)
    outer.mentions = [each for each in outer.mentions if each not in loop.span]
    counter = Variable(span.start, outer.specifiers, span[:1], span, span[2:], loop, False)
    counter.mentions, counter.lacks_type = mentions[1:], True
    start.form, start.variables = "declaration", [counter]
    tree.variables.append(counter)
    tree.meanings |= dict.fromkeys(mentions, counter)
