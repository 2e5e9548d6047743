"""Lets the checks see a kernel read a const array, which the compiler would not report.

table[i]    becomes    unfolded(table)[i]
"""

from collections.abc import Sequence

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import qualified_start
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.source.cpp.variables import DeviceVariable
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.rewrite.lookup import Lookup
from nvcc_plugin.targets.cpu.rewrite.shadowing import not_hidden


def expose_constant_tables(
    code: Code, outline: Outline, variables: Sequence[DeviceVariable]
) -> None:
    lookup = Lookup(code, outline, [each for each in variables if each.is_const])
    in_kernels = [index for index in lookup.mentions if outline.device_function_at(index)]
    for name in {code[index] for index in in_kernels}:
        for index in not_hidden(code, [each for each in in_kernels if code[each] == name]):
            function = outline.device_function_at(index)
            is_indexed = function and index in function.body and code[index + 1] == "["
            if function and is_indexed and lookup.meant_at(index, function):
                code.insert_before(qualified_start(code, index), f"{ENGINE}unfolded(")
                code.insert_after(index, ")")
