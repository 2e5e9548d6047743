"""Writes a kernel a second time, for a gang: 16 or 32 neighbouring threads that run as one.

    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[k * n + i];

becomes, in effect,

    Lanes<float> sum;
    for (each lane) sum[lane] = 0;
    for (int k = 0; k < n; ++k)
      for (each lane) { int i = blockIdx.x * blockDim.x + first + lane; sum[lane] += a[k * n + i]; }

The compiler vectorises the loops over lanes, a shuffle is a copy within an array, and a barrier
costs one switch of stacks for the whole gang. Only the order of threads between two waits changes,
which CUDA leaves open.

`tree` and `counters` read a body, `effects` says what its calls may do, and `kinds` sorts its
variables. `flow` then writes its branches and loops into a `script`, with `lanes` for the loops
over lanes and `waits` for barriers and shuffles. Whatever one of them is not sure of raises
`Unfit`, and the kernel then only runs thread by thread.
"""

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.targets.cpu.rewrite.gangs.effects import Effect, Effects
from nvcc_plugin.targets.cpu.rewrite.gangs.tree import Unfit
from nvcc_plugin.targets.cpu.rewrite.gangs.versions import Versions
from nvcc_plugin.targets.cpu.rewrite.gangs.waits import Helper

_WARP = 32
_NARROW = 16
"""A gang lies in one row of its block, and the rows of many are no longer than this."""


def gang_versions(
    code: Code, outline: Outline, kernels: list[Function], *, unrolls: bool
) -> dict[Function, str]:
    """Members for the tag of each kernel that is fit and would gain.

    Run this after the rules that edit expressions and declarations, since it copies their work,
    and before those that add to statements.
    """
    effects = Effects(code, outline)
    helpers: dict[str, Helper] = {}
    versions = {}
    for kernel in kernels if effects.allow_gangs else ():
        try:
            found = effects.of(kernel.body)
            width = _WARP if Effect.WARP in found else _NARROW
            own = Versions(code, effects, width, unrolls, {})
            text = own.of_kernel(kernel)
        except Unfit:
            continue
        facts = f"kGangWidth = {width}, kHasBarriers = {int(Effect.BARRIER in found)}"
        versions[kernel] = f"enum {{ {facts} }}; {text} "
        helpers |= own.helpers
    for helper in helpers.values():
        end = helper.function.body[-1]
        code.insert_after(end, helper.text + code.location(end).marker)
    return versions
