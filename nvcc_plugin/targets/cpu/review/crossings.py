"""Names the calls that device code makes of host functions, and host code of device functions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from nvcc_plugin.source.cpp.declarations import function_name
from nvcc_plugin.source.cpp.functions import Function, is_constexpr, relaxed_space
from nvcc_plugin.targets.cpu.review import suspicion
from nvcc_plugin.targets.cpu.review.reading import Reading, Remark
from nvcc_plugin.targets.cpu.review.suspicion import ONLY_ON_DEVICE, ONLY_ON_HOST
from nvcc_plugin.toolchain.symbols import demangle

_CAN_BE_IMPLICIT = re.compile(r"^_Z.*(?:[CD][0-5][EI]|aSE)")
"""Constructors, destructors and assignments."""
_IN_FUNCTION = "_ZZ"
_STANDARD = re.compile(r"_ZN?K?(?:S[tabsiod]|9__gnu_cxx)")
_MATHS_HEADER = re.compile(r"/(?:c?math|mathcalls[\w-]*|std_abs|specfun)(?:\.h)?$")
_DEVICE_HEADER = r"math(?:calls[\w-]*)?|api/(?:maths|integers|rounding|simd)|vector_functions"
_DEVICE_LIBRARY = re.compile(rf'(?m)^# \d+ "[^"\n]*/(?:{_DEVICE_HEADER})\.h".*\n((?:(?!# ).*\n)*)')
_C_ON_DEVICE = re.compile(r"(?:_|cuda|curand)\w+|l{0,2}abs|v?printf|malloc|free|mem(cpy|set)|clock")
_ALWAYS_ON_DEVICE = re.compile(r"std::(?:move|forward|initializer_list::\w+|begin|end|__\w+)")
_C_ALIAS = re.compile(r"^__isoc\d+_")
_OPERATOR = re.compile(r"operator(?:\(\)|[^\w\s(]+)")

_OWN_CURE = "Mark it __device__, or __host__ __device__ if host code calls it too."
_LIBRARY_CURE = "A GPU does not have it: write your own as a __device__ function."
_CONSTEXPR_CURE = "As it is constexpr, nvcc allows that only with --expt-relaxed-constexpr."
_CURES = {
    r"s?rand(om)?|drand48|std::.*(_distribution|_engine)::.*": (
        "For random numbers use <curand_kernel.h>, or make them on the host and copy them."
    ),
    r"std::(__cxx11::)?(vector|basic_string)::.*": "Pass a pointer to device memory and a size.",
    r"puts|putchar|fprintf|std::(basic_ostream::)?operator<<": "A kernel can print with printf.",
    r"exit|abort": "Use return, or assert.",
    ONLY_ON_HOST.pattern: "Call it from host code, before or after the launch.",
}


def calls_from_device(reading: Reading) -> Iterator[Remark]:
    """nvcc may pass what no kernel reaches, and only warns of a __host__ __device__ caller."""
    if not suspicion.device_may_call_host(reading):
        return
    sides = _Sides(reading)
    is_silenced = "nv_exec_check_disable" in reading.code.text or (
        "hd_warning_disable" in reading.code.text
    )
    reached = sides.reached_by_kernels()
    for caller, calls in reading.graph.calls.items():
        space = sides.space_of(caller)
        is_shared = space == "both"
        if space in (None, "host") or (is_shared and (is_silenced or caller not in reached)):
            continue
        for callee, token in calls:
            name = sides.name_of(callee)
            who = "a kernel" if space == "kernel" else "device code"
            text = f"{who} calls the host function `{name}`."
            if cure := sides.cure_if_on_host(callee, caller):
                is_error = caller in reached and not is_shared and not sides.may_fold(name, caller)
                yield reading.remark(token, f"{text} {cure}", is_error=is_error)
            elif not (is_shared or reading.allows_constexpr) and sides.is_only_constexpr(callee):
                yield reading.remark(token, f"{text} {_CONSTEXPR_CURE}")


def calls_from_host(reading: Reading) -> Iterator[Remark]:
    """nvcc lets a template make such a call, and the program then exits when it is reached."""
    if not suspicion.host_may_call_device(reading):
        return
    sides = _Sides(reading)
    for caller, calls in reading.graph.calls.items():
        if sides.space_of(caller) != "host":
            continue
        is_plain = "<" not in sides.signatures[caller].partition("(")[0]
        for callee, token in calls:
            if cure := sides.cure_if_on_device(callee):
                text = f"host code calls the device function `{sides.name_of(callee)}`. {cure}"
                is_error = is_plain and not caller.startswith(_IN_FUNCTION)
                yield reading.remark(token, text, is_error=is_error)


class _Sides:
    """Where each symbol of the call graph can run. Whatever is in doubt can run anywhere."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._code, self._graph = reading, reading.code, reading.graph
        calls = self._graph.calls
        self.signatures = demangle({*calls, *(each for c in calls.values() for each, _ in c)})
        self._owners: dict[int, Function] = {}
        for function in reading.outline.functions:
            self._claim(function.head.start, function)
        self._outermost = set(reading.outline.functions)
        for inner in set(reading.outline.device_functions) - self._outermost:
            before = inner.head.start - 1  # A lambda begins at its captures.
            self._claim(min(before + 1, self._code.partners.get(before, before + 1)), inner)

    def _claim(self, start: int, function: Function) -> None:
        self._owners.update(dict.fromkeys(range(start, function.body.stop), function))

    def _function_of(self, symbol: str) -> Function | None:
        """The user's function that this is, or that it is a lambda of."""
        start = self._graph.starts.get(symbol)
        function = self._owners.get(start.token) if start and start.token is not None else None
        is_inner = symbol.startswith(_IN_FUNCTION)
        if not function or (is_inner and _CAN_BE_IMPLICIT.match(symbol)):
            return None
        # A kernel's body has become a lambda. What is around it copies the arguments on the host.
        return None if function.space == "kernel" and not is_inner else function

    def space_of(self, symbol: str) -> str | None:
        function = self._function_of(symbol)
        return relaxed_space(self._code, function) if function else None

    def reached_by_kernels(self) -> set[str]:
        """By direct calls."""
        found = [each for each in self._graph.calls if self._is_live_kernel(each)]
        seen = set(found)
        for caller in found:
            for callee, _ in self._graph.calls.get(caller, ()):
                if callee not in seen and self.space_of(callee) in ("device", "both"):
                    seen.add(callee)
                    found.append(callee)
        return seen

    def _is_live_kernel(self, symbol: str) -> bool:
        code, kernel = self._code, self._function_of(symbol)
        if not kernel or kernel.space != "kernel":
            return False
        is_private = code.has(kernel.head, "static", "inline") or "" in kernel.scope.namespaces
        name = function_name(code, kernel.head, kernel.parameters)
        return not is_private or len(code.find_all(code[name.start])) > 1 + len(kernel.prototypes)

    def may_fold(self, name: str, caller: str) -> bool:
        """nvcc works out a call such as `strlen("abc")` as it compiles."""
        function = self._function_of(caller)
        tokens = (self._code.tokens[index] for index in (function.span if function else ()))
        has_text = any(each.text.endswith('"') or each.text == "__func__" for each in tokens)
        return has_text and name.startswith(("str", "mem"))

    def is_only_constexpr(self, symbol: str) -> bool:
        """Call this only for what `cure_if_on_host` lets pass."""
        start = self._graph.starts.get(symbol)
        if function := self._function_of(symbol):
            is_named = not symbol.startswith(_IN_FUNCTION)
            return is_named and function.space == "host" and is_constexpr(self._code, function.head)
        if not (start and _STANDARD.match(symbol)) or _CAN_BE_IMPLICIT.match(symbol):
            return False
        is_exempt = _ALWAYS_ON_DEVICE.fullmatch(self.name_of(symbol))
        return not is_exempt and not _MATHS_HEADER.search(start.file)

    def name_of(self, symbol: str) -> str:
        """Without its types, which in a library's templates would fill the screen."""
        name = self.signatures[symbol].replace("(anonymous namespace)::", "")
        if "{lambda" in name or "$_" in name:
            return "lambda" if symbol.startswith(_IN_FUNCTION) else self._bare(name)
        return _C_ALIAS.sub("", self._bare(name))

    @staticmethod
    def _bare(signature: str) -> str:
        operator = _OPERATOR.search(signature)
        name = signature[: operator.start()] if operator else signature
        while (shorter := re.sub(r"<[^<>]*>|\[abi:\w+\]", "", name)) != name:
            name = shorter
        return name.partition("(")[0].rpartition(" ")[2] + (operator[0] if operator else "")

    def cure_if_on_host(self, symbol: str, caller: str) -> str | None:
        start, name = self._graph.starts.get(symbol), self.name_of(symbol)
        if start and start.token is not None:
            if self.space_of(symbol) != "host" or name in self._device_library:
                return None
            return "Write __device__ after its brackets." if name == "lambda" else _OWN_CURE
        if not self._is_only_in_host_library(symbol, name, caller):
            is_declared = not start and self._prototypes[name] == {"host"}
            return _OWN_CURE if is_declared and not self._is_c_on_device(name) else None
        cures = (cure for names, cure in _CURES.items() if re.fullmatch(names, name))
        return next(cures, _OWN_CURE if self._prototypes[name] else _LIBRARY_CURE)

    def _is_only_in_host_library(self, symbol: str, name: str, caller: str) -> bool:
        start = self._graph.starts.get(symbol)
        if ONLY_ON_HOST.fullmatch(name):
            return True
        if _STANDARD.match(symbol):
            if _CAN_BE_IMPLICIT.match(symbol) or (start and _MATHS_HEADER.search(start.file)):
                return False
            head = self._graph.head_at(start) if start else "declared"
            return bool(head) and "constexpr" not in head
        if symbol.startswith("_Z") or start or self._is_c_on_device(name):
            return False
        # The compiler makes some calls of the C library by itself.
        function = self._function_of(caller)
        is_written = function and self._code.has(function.span, name)
        return bool(is_written) and self._prototypes[name] <= {"host"}

    def _is_c_on_device(self, name: str) -> bool:
        return bool(_C_ON_DEVICE.fullmatch(name)) or name in self._device_library

    def cure_if_on_device(self, symbol: str) -> str | None:
        start, name = self._graph.starts.get(symbol), self.name_of(symbol)
        if start and start.token is None:
            cure = "Mark the function that calls it __device__, or __global__ if it is a kernel."
            return cure if ONLY_ON_DEVICE.fullmatch(name) else None
        if start:
            is_named = self._function_of(symbol) in self._outermost
            is_on_device = is_named and self.space_of(symbol) == "device"
        else:
            is_on_device = self._prototypes[name] == {"device"} and not self._is_c_on_device(name)
        return "Mark it __host__ __device__, or call it from a kernel." if is_on_device else None

    @cached_property
    def _device_library(self) -> set[str]:
        """A program that declares one of these again, with no qualifier, still means CUDA's."""
        return set(re.findall(r"(\w+)\s*\(", "".join(_DEVICE_LIBRARY.findall(self._graph.text))))

    @cached_property
    def _prototypes(self) -> dict[str, set[str]]:
        """For what another file defines: the spaces that each qualified name is declared with."""
        spaces: dict[str, set[str]] = defaultdict(set)
        for each in self._reading.outline.declarations:
            if each.parameters is not None:
                name = self._code.spell(function_name(self._code, each.head, each.parameters))
                space = suspicion.declared_space(self._code, each.head)
                spaces["::".join([*each.scope.path, name])].add(space)
        return spaces
