"""Names host code that reads or writes a __device__ or __constant__ variable by its name."""

from collections.abc import Iterator

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.variables import DeviceVariable, global_variables
from nvcc_plugin.targets.cpu.review.reading import Reading, Remark
from nvcc_plugin.targets.cpu.rewrite.host_code import callee_at, uses_on_host

_AROUND_AN_ARGUMENT = {("(", ")"), ("(", ","), (",", ","), (",", ")")}


def direct_accesses(reading: Reading) -> Iterator[Remark]:
    """An address may be on its way to cudaMemcpyToSymbol, so only a run can judge its use."""
    code = reading.code
    variables = [variable for _, variable in global_variables(code, reading.outline)]
    for name, variable in uses_on_host(code, reading.outline, variables):
        if reading.is_own(name.start) and _uses_value(code, name, variable):
            text = (
                f"`{code[name[-1]]}` is a __{variable.kind}__ variable, and host code sees only a "
                "copy that no kernel uses. Use cudaMemcpyToSymbol or cudaMemcpyFromSymbol."
            )
            yield reading.remark(name.start, text)


def _uses_value(code: Code, name: range, variable: DeviceVariable) -> bool:
    before, after = code[name.start - 1], code[name.stop]
    if before == "&" != code[name.start - 2] or variable.may_be_function:
        return False
    if code[variable.name + 1] == "[":
        return after == "[" or before == "*"
    if (before, after) in _AROUND_AN_ARGUMENT:
        return callee_at(code, name.start) in ("printf", ">>>", "if", "while")
    is_bound = before == "=" and code[name.start - 3] == "&"
    return not is_bound and (before, after) != ("return", ";")
