"""Makes a __global__ function hand its body to the engine, to be run once for each thread.

    __global__ void scale(float* x) { BODY }

becomes, on the same lines,

    void scale(float* x) { struct Tag { … }; run_kernel<Tag>([=](float* x) { BODY }, x); }
"""

from dataclasses import dataclass

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import (
    declared_name,
    outside_templates,
    qualified_start,
    split_at_commas,
    without_initializer,
)
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.targets.cpu.rewrite.declared_types import keep_declared_types
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE

TAG = "__nvcc_plugin_kernel"


@dataclass(frozen=True)
class _Parameter:
    name: str
    pack: str
    """`...` or nothing."""
    is_reference: bool

    @property
    def type(self) -> str:
        return f"decltype({self.name}){self.pack}"

    @property
    def in_lambda(self) -> str:
        if self.is_reference:
            return f"decltype(__builtin_addressof({self.name})) __address_of_{self.name}"
        type_ = f"{ENGINE}Parameter<decltype({self.name})>{self.pack}"
        return f"{type_} {self.name} __attribute__((unused))"

    @property
    def argument(self) -> str:
        return f"__builtin_addressof({self.name})" if self.is_reference else self.name + self.pack


def rewrite_kernel(code: Code, kernel: Function, gang_version: str, *, uses_volatile: bool) -> None:
    found = _parameters(code, kernel)
    parameters = [each for each in found if each]
    facts = _launch_bounds(code, kernel)
    if gang_version:
        facts += f"__kernel.gangs = {ENGINE}Gangs<{TAG}>::kVersion; "
    if all(found) and (name := _own_name(code, kernel, parameters)):
        types = ", ".join(each.type for each in parameters)
        pointer = f"static_cast<{ENGINE}KernelPointer<{types}>>({name})"
        facts += f"{ENGINE}set_function(__kernel, {pointer}); "
    values = (each.name for each in parameters if not each.is_reference)
    keep_declared_types(code, (code.find_in(kernel.body, each) for each in values))
    references = [each.name for each in parameters if each.is_reference]
    names = "".join(f"{each.name}{each.pack}{'&' * each.is_reference} " for each in parameters)
    code.insert_before(
        kernel.body[0],
        f"{{ struct {TAG} {{ {gang_version}"
        f"static void describe([[maybe_unused]] {ENGINE}Kernel& __kernel) "
        f'{{ {facts}}} static const char* parameter_names() {{ return "{names}"; }} }}; '
        f"{ENGINE}run_kernel<{TAG}, {int(uses_volatile)}>("
        f"[=]({', '.join(each.in_lambda for each in parameters)}) "
        "__attribute__((always_inline)) { "
        + "".join(f"auto& {name} = *__address_of_{name}; " for name in references),
    )
    arguments = "".join(f", {each.argument}" for each in parameters)
    code.insert_after(kernel.body[-1], f" {ENGINE}reach_kernel_end(); }}{arguments}); }}")
    if (plain_name := _name_index(code, kernel)) is not None:
        for index in kernel.body:
            if code[index] in ("__func__", "__FUNCTION__"):
                code.replace(index, f'"{code[plain_name]}"')


def refuse_lost_kernels(code: Code, outline: Outline) -> None:
    """Left as it is, a kernel that was not recognised would run once, as a plain function."""
    heads = (each.head for each in outline.functions if each.space == "kernel")
    known = {index for head in heads for index in code.find_in(head, "__global__")}
    for index in code.find_all("__global__"):
        if index not in known:
            tokens = outside_templates(code, range(index, len(code)))
            end = next((each for each in tokens if code[each] in ("{", "}", ")", ";", "=")), index)
            if code[end] == "{" and code[end + 1]:
                code.refuse(end + 1, "the CPU target cannot read this kernel's declaration")


def _parameters(code: Code, kernel: Function) -> list[_Parameter | None]:
    """Unnamed ones are given names. None stands for one that is not understood."""
    inside = code.inside(kernel.parameters)
    if code.spell(inside) == "void":
        return []
    return [
        _parameter(code, without_initializer(code, each)) for each in split_at_commas(code, inside)
    ]


def _parameter(code: Code, span: range) -> _Parameter | None:
    words = [code[index] for index in outside_templates(code, span)]
    if (index := declared_name(code, span)) is not None:
        name = code[index]
        is_reference = "&" in words or code[index - 1] == "&"
    elif span and "(" not in words and "[" not in words:
        name, is_reference = f"__parameter_{span.start}", "&" in words
        code.insert_after(span[-1], f" {name}")
    else:
        return None
    pack = "..." if "..." in words else ""
    return _Parameter(name, pack, is_reference and not pack)


def _launch_bounds(code: Code, kernel: Function) -> str:
    """A prototype's count too, if it gives the template's parameters the same names."""
    own = _template_arguments(code, kernel.head)
    heads = [kernel.head, *(e for e in kernel.prototypes if _template_arguments(code, e) == own)]
    for index in (index for head in heads for index in code.find_in(head, "__launch_bounds__")):
        if code[index + 1] == "(":
            bounds = code.spell(range(index + 1, code.skip(index + 1)))
            return f"__kernel.max_threads_per_block = {ENGINE}first_bound{bounds}; "
    return ""


def _name_index(code: Code, kernel: Function) -> int | None:
    before = list(outside_templates(code, range(kernel.head.start, kernel.parameters)))
    is_named = before and code.is_name(before[-1]) and code[before[-1]] != "void"
    return before[-1] if is_named else None


def _own_name(code: Code, kernel: Function, parameters: list[_Parameter]) -> str | None:
    """How the kernel's body can name this very function, for `cudaLaunchKernel` to find it."""
    index = _name_index(code, kernel)
    arguments = _template_arguments(code, kernel.head)
    if index is None or arguments is None:
        return None
    if not any(each.name == code[index] for each in parameters):
        return code.spell(range(index, kernel.parameters)) + arguments
    qualified = code.spell(range(qualified_start(code, index), kernel.parameters))
    return "::".join(["", *kernel.scope.path, qualified]) + arguments


def _template_arguments(code: Code, head: range) -> str | None:
    if code[head.start] != "template":
        return ""
    close = code.closing_angle(head.start + 1)
    if close is None:
        return None
    parts = split_at_commas(code, range(head.start + 2, close))
    bare = [without_initializer(code, each) for each in parts]
    names = [_template_parameter(code, each) for each in bare]
    while names and not names[-1] and bare[len(names) - 1] != parts[len(names) - 1]:
        names.pop()  # An unnamed one is there for its default.
    if not all(names):
        return None
    return f"<{', '.join(names)}>" if names else ""


def _template_parameter(code: Code, span: range) -> str:
    words = [code[index] for index in outside_templates(code, span)]
    pack = "..." if "..." in words else ""
    names_a_type = words[-2 - bool(pack) :][:1] in (["class"], ["typename"])
    index = span[-1] if names_a_type else declared_name(code, span)
    is_named = (
        index is not None and code.is_name(index) and code[index] not in ("class", "typename")
    )
    return code[index] + pack if index is not None and is_named else ""
