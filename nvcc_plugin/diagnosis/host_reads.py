"""Looks in the source for a variable of the host's that waits in vain for a kernel's result."""

import re
from collections.abc import Iterator
from pathlib import Path

from nvcc_plugin.results.place import Place, source_lines
from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import declared_names, split_at_commas
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.source.cpp.statements import try_parse_block

_PLACE = "device|dev|host|gpu|cpu"
_SIDE = re.compile(rf"(?i)^(?:[dh]_|(?:{_PLACE})_?)|(?:_[dh]|_?(?:{_PLACE}))$")
_NO_READER = re.compile(r"cuda\w+|free|delete|sizeof|memset")
_NO_RESULT = re.compile(r"\b(?:const|constexpr|cuda\w+|dim3|FILE|auto|return|delete)\b")
_BLANK = re.compile(r"[={(]*(?:-?[\d.]+f?|false)?[)}]*;?")


def awaited_variables(launch: Place, array: str | None, folder: Path) -> list[str] | None:
    """Those that host code reads after the launch, and to which nothing gives a value by then.

    `array` is the name of the device's array. None if the source cannot be read.
    """
    code = Code("\n".join(source_lines(folder / launch.file)))
    functions = Outline(code).functions
    launcher = next((each for each in functions if _holds(code, each.body, launch.line)), None)
    if not launcher:
        return None
    start = next(each for each in launcher.body if code.location(each).line >= launch.line)
    callers = [
        each for each in functions if code[each.parameters - 1] == "main" and each != launcher
    ]
    scopes = [
        _Scope(code, launcher, start),
        *(_Scope(code, each, each.body.start) for each in callers),
    ]
    return [name for scope in scopes for name in scope.awaiting(array)]


def are_twins(host: str, device: str) -> bool:
    """As `h_sum` or `sum` is of `d_sum`."""
    return _SIDE.sub("", host).lower() == _SIDE.sub("", device).lower()


def _holds(code: Code, span: range, line: int) -> bool:
    return code.location(span.start).line <= line <= code.location(span[-1]).line


def _is_measured(code: Code, name: int) -> bool:
    return "sizeof" in (code[name - 1], code[name - 2])


class _Scope:
    def __init__(self, code: Code, function: Function, launch: int) -> None:
        self._code, self._function = code, function
        self._after = range(launch, function.body.stop)
        self._copies = [
            (index, parts[0], parts[2 if "2D" in code[index] else 1], code.inside(index + 1))
            for index in function.body
            if code[index].startswith("cudaMemcpy") and code[index + 1] == "("
            if len(parts := split_at_commas(code, code.inside(index + 1))) > 2
        ]
        self._declared = dict(self._declarations())

    def awaiting(self, array: str | None) -> Iterator[str]:
        code = self._code
        subscripted = (code[i] for i in self._after if code.is_name(i) and code[i + 1] == "[")
        for name in dict.fromkeys([*self._declared, *subscripted]):
            if self._is_read(name) and self._lacks_value(name, array):
                yield name

    def _declarations(self) -> Iterator[tuple[str, int]]:
        """The variables that could take a result: arrays, and numbers that start blank."""
        code = self._code
        body = try_parse_block(code, self._function.body[0])
        for statement in body.walk() if body else ():
            names = declared_names(code, statement.span[:-1]) if statement.kind == "simple" else []
            kind = range(statement.span.start, names[0][0]) if names else range(0)
            if not kind or _NO_RESULT.search(code.spell(kind)) or code.has(kind, "=", "(", "."):
                continue
            for name, part in names:
                is_array = code[name - 1] in ("*", ">") or code[name + 1] == "["
                if is_array or _BLANK.fullmatch("".join(code.words[name + 1 : part.stop])):
                    yield code[name], name

    def _is_read(self, name: str) -> bool:
        code = self._code
        return any(
            index != self._declared.get(name)
            and not self._is_assigned(index)
            and not _NO_READER.fullmatch(self._user_of(index))
            for index in code.find_in(self._after, name)
        )

    def _lacks_value(self, name: str, array: str | None) -> bool:
        code = self._code
        later = [each for each in self._copies if each[0] in self._after]
        if any(code.has(to, name) for _, to, _, _ in later):
            return False
        uses = [i for i in code.find_in(self._function.body, name) if not _is_measured(code, i)]
        if any(re.match(r"cudaMalloc(?!Host)|cudaEvent", self._user_of(each)) for each in uses):
            return False
        # An input waits for a result only if a kernel has changed it in place.
        if uploads := [to for _, to, source, _ in self._copies if code.has(source, name)]:
            is_fetching = any(code.has(call, "cudaMemcpyDeviceToHost") for *_, call in later)
            return not is_fetching or any(array and code.has(to, array) for to in uploads)
        return not any(self._gives_value(each) for each in uses if each != self._declared.get(name))

    def _gives_value(self, name: int) -> bool:
        code = self._code
        if not self._is_assigned(name):
            return False
        equals = self._after_element(name)
        is_pointer = equals == name + 1 and name not in self._after
        return not is_pointer and code[equals + 2] not in (";", ",")

    def _is_assigned(self, name: int) -> bool:
        end = self._after_element(name)
        return self._code[end] == "=" != self._code[end + 1]

    def _after_element(self, name: int) -> int:
        code, end = self._code, name + 1
        while code[end] in ("[", "."):
            end = code.skip(end) if code[end] == "[" else end + 2
        return end

    def _user_of(self, name: int) -> str:
        """The function that it is handed to, through any casts."""
        code, opening = self._code, self._code.enclosing(name)
        if "delete" in (code[name - 1], code[name - 3]):
            return "delete"
        while code[opening] == "[" or (
            code[opening] == "(" and code[opening - 1] in ("(", ",", ")")
        ):
            opening = code.enclosing(opening)
        if code[opening] != "(":
            return ""
        is_launch = code.spell(range(max(opening - 3, 0), opening)).endswith(">>>")
        return "cudaLaunchKernel" if is_launch else code[opening - 1]
