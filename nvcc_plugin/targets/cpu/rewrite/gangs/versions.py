"""Puts together the gang version of a kernel, and those of the functions in which it waits."""

from collections.abc import Sequence
from dataclasses import dataclass

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import after_template_heads
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.rewrite.gangs.counters import give_loops_their_counters
from nvcc_plugin.targets.cpu.rewrite.gangs.effects import Effect, Effects
from nvcc_plugin.targets.cpu.rewrite.gangs.flow import Flow
from nvcc_plugin.targets.cpu.rewrite.gangs.kinds import Kinds
from nvcc_plugin.targets.cpu.rewrite.gangs.lanes import OWN, Speller
from nvcc_plugin.targets.cpu.rewrite.gangs.script import Script
from nvcc_plugin.targets.cpu.rewrite.gangs.tree import Tree, Variable, require
from nvcc_plugin.targets.cpu.rewrite.gangs.waits import Helper, Waits

_GANG = f"const {ENGINE}Gang& __gang"
_ATTRIBUTES = "__attribute__((always_inline)) static inline"
_BUILT_INS = (
    "const ::uint3 threadIdx = __gang.first_thread, blockIdx = __gang.block, "
    "blockDim = __gang.block_size, gridDim = __gang.grid_size; constexpr int __lane = 0; "
)
_SPECIFIERS = ("static", "inline", "__inline__", "__device__", "__noinline__")


@dataclass(frozen=True)
class Versions:
    code: Code
    effects: Effects
    width: int
    unrolls: bool
    helpers: dict[str, Helper]
    """Those that the kernel needs, by their names."""

    def of_kernel(self, kernel: Function) -> str:
        script, _ = self._script(kernel, None, "")
        require(script.gains)
        given = "".join(
            f", const {ENGINE}Bare<decltype({self.code[each.name]})>& __given_{each.name}"
            for each in script.tree.parameters
        )
        marker = script.speller.marker(kernel.body.start)
        return f"{marker}{_ATTRIBUTES} void run_gang({_GANG}{given}) {{ {script} }}"

    def _helper_for(self, function: Function, uniform: Sequence[bool], is_whole: bool) -> Helper:
        stem = f"{self.code[self.effects.name_of(function)]}__gang{self.width}_"
        name = stem + "".join(str(int(each)) for each in (is_whole, *uniform))
        if name not in self.helpers:
            # Each version would have a `__shared__` variable of its own.
            is_first = not any(each.startswith(stem) for each in self.helpers)
            require(is_first or not self.code.has(function.body, "__shared__"))
            script, waits = self._script(function, uniform, "" if is_whole else "__mask")
            text = self._definition(name, script, uniform)
            self.helpers[name] = Helper(function, name, text, waits.has_parted)
        return self.helpers[name]

    def _definition(self, name: str, script: Script, uniform: Sequence[bool]) -> str:
        code, speller, function = self.code, script.speller, script.tree.function
        start = after_template_heads(code, function.head.start)
        words = code.words[start : self.effects.name_of(function)]
        require(not {"auto", "(", "&", "[", "constexpr", "__host__", "extern"} & set(words))
        require(code.skip(function.parameters) == function.body.start)
        result, body = " ".join(each for each in words if each not in _SPECIFIERS), str(script)
        if result != "void":
            result = speller.lanes_of(result)
            body = f"{result} __result; {body} return __result;"
        given = "".join(
            f", {self._parameter(speller, each, is_uniform=is_uniform)}"
            for each, is_uniform in zip(script.tree.parameters, uniform, strict=True)
        )
        head = speller.marker(function.head.start) + code.spell(range(function.head.start, start))
        return f"{head} {_ATTRIBUTES} {result} {name}({_GANG}, unsigned __mask{given}) {{ {body} }}"

    def _parameter(self, speller: Speller, variable: Variable, *, is_uniform: bool) -> str:
        """Its type stays as plain as it was, since a template's arguments are deduced from it."""
        code, name = self.code, f"__given_{variable.name}"
        words = (name if each == variable.name else code[each] for each in variable.declarator)
        kept = [each for each in words if each not in ("__restrict__", "__restrict")]
        type_ = code.spell(variable.specifiers)
        if is_uniform:
            return " ".join([type_, *kept])
        require("[" not in kept)
        spelled = [*type_.split(), *kept[:-1]]
        stars = [at for at, each in enumerate(spelled) if each == "*"]
        own = stars[-1] if stars else 0
        spelled[own:] = [each for each in spelled[own:] if each != "const"]
        return f"const {speller.lanes_of(' '.join(spelled))}& {name}"

    def _script(
        self, function: Function, uniform: Sequence[bool] | None, mask: str
    ) -> tuple[Script, Waits]:
        """With no `uniform` all arguments are so, and with no `mask` every lane takes part."""
        effects = self.effects
        require(Effect.UNKNOWN not in effects.of(function.body))
        tree = Tree(self.code, function)
        give_loops_their_counters(tree)
        loops = (each for each in tree.root.walk() if each.form == "loop")
        require(not any(effects.may_spin(each.span) for each in loops))
        uniform = [True] * len(tree.parameters) if uniform is None else uniform
        kinds = Kinds(tree, effects, uniform)
        speller = Speller(tree, effects, kinds, self.width, unrolls=self.unrolls)
        script, mask = Script(tree, effects, kinds, speller), mask or speller.every_lane
        script.add(f"{_BUILT_INS}unsigned __alive = {mask}; ")
        for each, is_uniform in zip(tree.parameters, uniform, strict=True):
            _receive(script, each, f"__given_{each.name}{'' if is_uniform else OWN}")
        waits = Waits(script, self._helper_for)
        Flow(script, waits).block(tree.root.parts, mask)
        return script, waits


def _receive(script: Script, parameter: Variable, given: str) -> None:
    require(not script.tree.is_reference(parameter))
    name = script.speller.name(parameter)
    if parameter.kind == "stored":
        const = "const " * script.tree.is_const(parameter)
        script.add(f"typedef {const}::std::decay_t<decltype({given})> {name}_type; ")
        script.add(script.speller.array_for(parameter))
        script.work.append(f"{name}{OWN} = {given}; ")
    elif parameter.writes:
        script.add(f"auto {name}_now = {given}; const auto& {name} = {name}_now; ")
    else:
        script.add(f"const auto& {name} = {given}; ")
