"""Reads what host code does after a launch, such as wait in vain for the kernel's result."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.diagnosis.copy_sizes import expanded
from nvcc_plugin.diagnosis.lines import after_element, code_at, holds
from nvcc_plugin.results.place import Place
from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarators import declared_name, declared_names, split_at_commas
from nvcc_plugin.source.cpp.functions import Function
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.source.cpp.statements import try_parse_block

_PLACE = "device|dev|host|gpu|cpu"
_SIDE = re.compile(rf"(?i)^(?:[dh]_|(?:{_PLACE})_?)|(?:_[dh]|_?(?:{_PLACE}))$")
_NO_READER = re.compile(r"cuda\w+|free|delete|sizeof|memset")
_RELEASERS = ("free", "delete", "cudaMallocHost", "cudaFreeHost")
_READER = re.compile(r"|f?printf|if|for|while|assert|f?absf?|int|float|double")
_NUMBERS = ("int", "unsigned", "long", "float", "double", "bool", "size_t")
_NO_RESULT = re.compile(r"\b(?:const|constexpr|cuda\w+|dim3|FILE|auto|return|delete)\b")
_LITERAL_START = re.compile(r"[={(]*(?:-?[\d.]+f?|false|true)?[)}]*")
_BLANK_ARRAY = re.compile(r"(?:\[.*\])+(?:=?\{0?\})?|\([^,]*\)|=.*(?:alloc|new).*|")


class _Copy(NamedTuple):
    call: range
    to: range
    source: range


def is_awaited(launch: Place, array: str | None, folder: Path, *, is_passed_on: bool) -> bool:
    """Whether host code reads a variable after the launch, to which nothing gives a value.

    `array` is the name of the device's array. One that `is_passed_on` may have served its purpose,
    so the variable must then be named after it, or be an array that surely holds nothing.
    """
    scopes = _scopes_after(launch, folder)
    if not scopes:
        return not is_passed_on
    return any(
        not is_passed_on or scope.is_blank(name) or (array and scope.is_twin(name, array))
        for scope in scopes
        for name in scope.awaiting(array)
    )


def is_surely_awaited(launch: Place, array: str | None, folder: Path) -> bool:
    """The same for a program that has not failed: no code at all can have filled the variable."""
    return any(
        scope.is_never_filled(name, array)
        for scope in _scopes_after(launch, folder)
        for name in scope.awaiting(array)
    )


def goes_on_after_grid(launch: Place, folder: Path) -> bool:
    """Whether a loop of the host's then starts at a multiple of the block's size."""
    return any(scope.has_loop_for_rest() for scope in _scopes_after(launch, folder)[:1])


def is_launched_for_data(launch: Place, allocation: Place, folder: Path) -> bool:
    """Whether it is like <<<1, n>>>, where the host goes on with `n` and the array is larger."""
    code = code_at(allocation, folder)
    calls = (each for each in code.find_all("cudaMalloc", "cudaMallocManaged"))
    sizes = [
        code.inside(each + 1) for each in calls if holds(code, range(each, each + 1), allocation)
    ]
    room = {word for each in sizes for word in expanded(code, each).split()}
    return bool(room) and any(s.counts_data(room) for s in _scopes_after(launch, folder)[:1])


def is_only_freed(launch: Place, array: str | None, folder: Path) -> bool:
    """Whether no code can read the array after the launch, as when that only warms up."""
    return any(array and each.only_frees(array) for each in _scopes_after(launch, folder)[:1])


def _scopes_after(launch: Place, folder: Path) -> list["_Scope"]:
    """The function that launches, and then main. None if the line is in no function."""
    code = code_at(launch, folder)
    functions = Outline(code).functions
    launcher = next((each for each in functions if holds(code, each.body, launch)), None)
    if not launcher:
        return []
    start = next(each for each in launcher.body if code.location(each).line >= launch.line)
    mains = [each for each in functions if code[each.parameters - 1] == "main" and each != launcher]
    return [_Scope(code, launcher, start), *(_Scope(code, each, each.body.start) for each in mains)]


class _Scope:
    def __init__(self, code: Code, function: Function, launch: int) -> None:
        self._code, self._body = code, function.body
        self._after = range(launch, function.body.stop)
        self._copies = [
            _Copy(code.inside(index + 1), parts[0], parts[2 if "2D" in code[index] else 1])
            for index in function.body
            if code[index].startswith("cudaMemcpy") and code[index + 1] == "("
            if len(parts := split_at_commas(code, code.inside(index + 1))) > 2
        ]
        self._declarators = {code[each.start]: each for each in self._declarations()}

    def awaiting(self, array: str | None) -> Iterator[str]:
        code = self._code
        subscripted = (code[i] for i in self._after if code.is_name(i) and code[i + 1] == "[")
        for name in dict.fromkeys([*self._declarators, *subscripted]):
            if any(map(self._is_read, self._uses(name))) and self._lacks_value(name, array):
                yield name

    def is_twin(self, name: str, array: str) -> bool:
        """As `h_sum` or `sum` is of `d_sum`. An input of that name has served its purpose too."""
        is_namesake = _SIDE.sub("", name).lower() == _SIDE.sub("", array).lower()
        return is_namesake and not self._uploads(name)

    def is_blank(self, name: str) -> bool:
        """Whether it starts with nothing, and no function could fill it."""
        code, declarator = self._code, self._declarators.get(name)
        if not declarator or not _BLANK_ARRAY.fullmatch(self._start_of(declarator)):
            return False
        return all(
            (code[each + 1] == "[" and code[each - 1] != "&" and not self._is_updated(each))
            or self._user_of(each) in _RELEASERS
            for each in self._uses(name)
        )

    def is_never_filled(self, name: str, array: str | None) -> bool:
        """The namesake of the device's array may have been cleared."""
        declarator = self._declarators.get(name)
        if not declarator:
            return False
        if array and self.is_twin(name, array):
            return self._only_reads(name, may_clear=True)
        return bool(_BLANK_ARRAY.fullmatch(self._start_of(declarator))) and self._only_reads(name)

    def has_loop_for_rest(self) -> bool:
        """One within another is rather a reference that works block by block."""
        code, body = self._code, try_parse_block(self._code, self._body[0])
        shape = self._shape()
        if not body or len(shape) < 2:
            return False
        block = set(expanded(code, shape[1]).split())
        loops = [each.span for each in body.walk() if each.kind == "loop"]
        later = [each for each in loops if each.start in self._after]
        starts = (
            set(expanded(code, range(equals + 1, code.find_in(each, ";")[0])).split())
            for each in later
            if code[each.start] == "for" and not any(each.start in span[1:] for span in later)
            for equals in code.find_in(code.inside(each.start + 1), "=")[:1]
        )
        return any(block <= start and start & {"*", "%"} for start in starts)

    def counts_data(self, room: set[str]) -> bool:
        """`room` holds the words of the array's size."""
        code, shape = self._code, self._shape()[:2]
        counts = [each for each in shape if code.spell(each) != "1"]
        if len(shape) != 2 or len(counts) != 1:
            return False
        words = set(expanded(code, counts[0]).split())
        later = range(shape[1].stop, self._body.stop)
        is_reused = code.is_name(counts[0].start) and any(
            "<" in code[each - 1] != code[each - 2] or code[each - 1] == "["
            for each in code.find_in(later, code.spell(counts[0]))
        )
        return not words <= room and (is_reused or "strlen" in words)

    def only_frees(self, name: str) -> bool:
        shape = self._shape()
        if name not in self._declarators or not shape:
            return False
        arguments = self._code.inside(shape[-1].stop + 3)
        return all(
            use in arguments
            or self._user_of(use) in ("cudaMallocManaged", "cudaFree")
            or (self._is_assigned(use) and self._is_element(use))
            for use in self._uses(name)
        )

    def _shape(self) -> list[range]:
        """What stands between the launch's chevrons."""
        opening, closing = (
            next((i for i in self._after if self._code.words[i : i + 3] == [each] * 3), 0)
            for each in "<>"
        )
        return split_at_commas(self._code, range(opening + 3, closing))

    def _only_reads(self, name: str, *, may_clear: bool = False, depth: int = 2) -> bool:
        code = self._code
        declarator = self._declarators.get(name)
        is_number = declarator is not None and code[declarator.start - 1] in _NUMBERS
        is_number &= not code.has(declarator or range(0), "[")
        for use in self._uses(name):
            user, is_element = self._user_of(use), is_number or self._is_element(use)
            if self._is_assigned(use):
                is_harmless = not self._gives_value(use) and (may_clear or not is_element)
            elif user in _RELEASERS or code.spell(range(use + 1, use + 3)) == ".size":
                is_harmless = True
            elif is_element:
                is_lent = code[use - 1] == "&" or code[use - 2] + code[use - 1] in (">>", "&(")
                is_called = code[after_element(code, use)] in ("(", "->")
                is_used = bool(_READER.fullmatch(user)) and not self._is_updated(use)
                is_harmless = is_used and not is_lent and not is_called and not self._is_bound(use)
            else:
                is_harmless = depth > 0 and self._is_only_read_by_callee(use, depth - 1)
            if not is_harmless:
                return False
        return True

    def _is_bound(self, use: int) -> bool:
        """As in `auto& first = x[0]`, or `float* row = x[i]`."""
        code = self._code
        return code[use - 1] == "=" and code[use - 3] in ("&", "*", "auto")

    def _is_only_read_by_callee(self, use: int, depth: int) -> bool:
        code, opening = self._code, self._code.enclosing(use)
        callees = [
            e for e in Outline(code).functions if code[e.parameters - 1] == code[opening - 1]
        ]
        arguments = split_at_commas(code, code.inside(opening))
        if code[opening] != "(" or len(callees) != 1 or range(use, use + 1) not in arguments:
            return False
        (callee,), position = callees, arguments.index(range(use, use + 1))
        parameters = split_at_commas(code, code.inside(callee.parameters))[position:]
        name = declared_name(code, parameters[0]) if parameters else None
        scope = _Scope(code, callee, callee.body.start)
        return name is not None and scope._only_reads(code[name], depth=depth)

    def _declarations(self) -> Iterator[range]:
        """From the name on, for each array, and each number that starts with a literal or none."""
        code = self._code
        body = try_parse_block(code, self._body[0])
        for statement in body.walk() if body else ():
            names = declared_names(code, statement.span[:-1]) if statement.kind == "simple" else []
            kind = range(statement.span.start, names[0][0]) if names else range(0)
            if not kind or _NO_RESULT.search(code.spell(kind)) or code.has(kind, "=", "(", "."):
                continue
            if len(code.find_in(kind, "<")) != len(code.find_in(kind, ">")):
                continue  # It is `cout << x[0]` or `cin >> x[0]`.
            for name, part in names:
                is_array = "*" in code[name - 1] or code.has(kind, "<") or code[name + 1] == "["
                if is_array or _LITERAL_START.fullmatch(self._start_of(range(name, part.stop))):
                    yield range(name, part.stop)

    def _start_of(self, declarator: range) -> str:
        return "".join(self._code[each] for each in declarator[1:])

    def _uses(self, name: str) -> list[int]:
        code = self._code
        return [
            index
            for index in code.find_in(self._body, name)
            if index not in self._declarators.get(name, range(0))[:1]
            if "sizeof" not in (code[index - 1], code[index - 2])
        ]

    def _uploads(self, name: str) -> list[_Copy]:
        return [each for each in self._copies if self._code.has(each.source, name)]

    def _is_read(self, use: int) -> bool:
        is_value = not self._is_assigned(use) and not _NO_READER.fullmatch(self._user_of(use))
        return use in self._after and is_value

    def _lacks_value(self, name: str, array: str | None) -> bool:
        code, uses = self._code, self._uses(name)
        later = [each for each in self._copies if each.call.start in self._after]
        if any(code.has(each.to, name) for each in later):
            return False
        if any(re.match(r"cudaMalloc(?!Host)|cudaEvent", self._user_of(each)) for each in uses):
            return False
        # An input waits for a result only if a kernel has changed it in place.
        if uploads := self._uploads(name):
            is_fetching = any(code.has(each.call, "cudaMemcpyDeviceToHost") for each in later)
            return not is_fetching or any(array and code.has(each.to, array) for each in uploads)
        return not any(map(self._gives_value, uses))

    def _gives_value(self, use: int) -> bool:
        """Neither allocating it nor clearing it does."""
        end = after_element(self._code, use)
        is_allocation = end == use + 1 and use not in self._after and not self._is_element(use)
        return self._is_assigned(use) and not is_allocation and self._code[end + 2] not in ";,"

    def _is_element(self, use: int) -> bool:
        """As in `x[i]` or `*x`."""
        code = self._code
        is_pointee = code[use - 1] == "*" and code[use - 2] in ("(", ",", "<", "=", ";", "{", "}")
        return code[use + 1] == "[" or is_pointee

    def _is_assigned(self, use: int) -> bool:
        end = after_element(self._code, use)
        return self._code[end] == "=" != self._code[end + 1]

    def _is_updated(self, use: int) -> bool:
        code, end = self._code, after_element(self._code, use)
        words = code[end] + code[end + 1], code[use - 2] + code[use - 1]
        return self._is_assigned(use) or any(re.fullmatch(r"[-+*/|&^]=|\+\+|--", w) for w in words)

    def _user_of(self, use: int) -> str:
        """The function that it is handed to, through any casts."""
        code, opening = self._code, self._code.enclosing(use)
        if "delete" in (code[use - 1], code[use - 3]):
            return "delete"
        while code[opening] == "[" or (code[opening] == "(" and code[opening - 1] in "(,)"):
            opening = code.enclosing(opening)
        if code[opening] != "(":
            return ""
        is_launch = code.spell(range(max(opening - 3, 0), opening)).endswith(">>>")
        return "cudaLaunchKernel" if is_launch else code[opening - 1]
