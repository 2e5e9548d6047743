"""Joins the two texts that a file gives with and without `__CUDA_ARCH__` into one program.

A host function gets the host's body, device code gets the device's, and a __host__ __device__
function chooses as it runs, and so do the lambdas in a host function. Outside functions, what only
one text has is kept: see one_sided.py.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from nvcc_plugin import process
from nvcc_plugin.source.cpp.code import Code, Location
from nvcc_plugin.source.cpp.functions import (
    Function,
    find_inner_device_functions,
    relaxed_space,
)
from nvcc_plugin.source.cpp.markers import without_nesting
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.targets.cpu.rewrite.constants import divide_constants
from nvcc_plugin.targets.cpu.rewrite.engine import ENGINE
from nvcc_plugin.targets.cpu.rewrite.initializers import settle_initializers
from nvcc_plugin.targets.cpu.rewrite.one_sided import set_apart

_LONE_INITIALIZER = "on the CPU target, __CUDA_ARCH__ cannot give an initializer to one side alone"
_BEFORE_LABEL = (";", "{", "}", ")", ":", "else")
_QUALIFIERS = ("__host__", "__device__", "inline")


@dataclass(frozen=True)
class _Piece:
    """A function's body, or one line outside any."""

    code: Code
    span: range
    function: Function | None

    @property
    def location(self) -> Location:
        return self.code.location(self.span.start)

    @property
    def words(self) -> list[str]:
        return self.code.words[self.span.start : self.span.stop]

    @property
    def text(self) -> str:
        return self.code.source(self.span)

    @property
    def following(self) -> str:
        """Directives and system headers up to the next piece."""
        tokens, stop = self.code.tokens, self.span.stop
        return self.code.text[
            tokens[stop - 1].end : tokens[stop].start if stop < len(tokens) else None
        ]

    @property
    def head(self) -> tuple[str, ...]:
        """A function's, as far as two definitions of it must agree."""
        span = self.function.head if self.function else ()
        return _without_qualifiers(self.code, span)

    @property
    def identity(self) -> tuple[Location, tuple[str, ...]]:
        return self.location, ("{",) if self.function else _without_qualifiers(self.code, self.span)


def merge_passes(host_text: str, device_text: str) -> tuple[str, list[Location]]:
    """Also returns where the two declare different things, and the device's were taken."""
    apart = set_apart(Code(host_text), Code(device_text))
    host_code, device_code, refusals = settle_initializers(*divide_constants(*apart))
    host, device = _pieces(host_code), _pieces(device_code)
    first, second = ([piece.identity for piece in pieces] for pieces in (host, device))
    parts = [max(map(_text_before_code, (host_code, device_code)), key=len)]
    conflicts = []
    i = k = 0
    for j, m in [*_matches(first, second), (len(host), len(device))]:
        twins = {each.head: each for each in host[i:j] if each.function}
        for piece in device[k:m] or host[i:j]:
            twin = twins.get(piece.head) if k < m else None
            parts += [piece.location.marker, _merge(twin or piece, piece), piece.following]
        if i < j and k < m and _declarations(host[i:j]) != _declarations(device[k:m]):
            conflicts.append(device[k].location)
        elif (i == j) != (k == m) and (lone := (device[k:m] or host[i:j])[0]).words[0] == "=":
            refusal = f'{lone.location.marker}static_assert(false, "{_LONE_INITIALIZER}");\n'
            refusals = refusals or refusal
        if j < len(host):
            following = max(host[j].following, device[m].following, key=len)
            parts += [device[m].location.marker, _merge(host[j], device[m]), following]
        i, k = j + 1, m + 1
        process.checkpoint()
    return without_nesting("".join([*parts, refusals])), conflicts


def has_statics_on_both_sides(text: str) -> bool:
    """Each side has its own, so even one text then has to be joined with itself."""
    if "__host__" not in text or "static" not in text:
        return False
    code = Code(text)
    return any(_has_statics(code, each) for each in Outline(code).functions if each.space == "both")


def _has_statics(code: Code, function: Function) -> bool:
    found = code.find_in(function.body, "static")
    return any(code[index + 1] not in ("const", "constexpr") for index in found)


def _declarations(pieces: Sequence[_Piece]) -> list[str]:
    return [word for piece in pieces for word in piece.identity[1]]


def _without_qualifiers(code: Code, span: Iterable[int]) -> tuple[str, ...]:
    """Launch bounds too are only the device's concern."""
    words, hidden_until = [], 0
    for index in span:
        if code[index] == "__launch_bounds__":
            hidden_until = code.skip(index + 1)
        if index >= hidden_until and code[index] not in _QUALIFIERS:
            words.append(code[index])
    return tuple(words)


def _matches(first: Sequence[Hashable], second: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """The places of equal items, in order. After a difference, the nearest pair is taken.

    Each item holds its line, so few are alike, and difflib's quadratic search would find no more.
    """
    places = defaultdict(list)
    for place, item in enumerate(second):
        places[item].append(place)
    i = k = 0
    while True:
        nearest, distance = None, len(first) + len(second)
        for j in range(i, len(first)):
            if j - i >= distance:
                break
            found = places.get(first[j], [])
            later = bisect_left(found, k)
            if later < len(found) and j - i + found[later] - k < distance:
                nearest, distance = (j, found[later]), j - i + found[later] - k
        if nearest is None:
            return
        yield nearest
        i, k = nearest[0] + 1, nearest[1] + 1


def _merge(host: _Piece, device: _Piece) -> str:
    if not host.function or not device.function or host is device:
        return device.text
    space = device.function.space
    space = "both" if space == "device" and host.function.space != "device" else space
    if host.words == device.words and not (
        space == "both" and _has_statics(host.code, host.function)
    ):
        return device.text
    if "both" in (space, relaxed_space(device.code, device.function)):
        is_device = f"!__builtin_is_constant_evaluated() && {ENGINE}on_device()"
        otherwise = host.location.marker + _with_own_labels(host)
        return f"{{ if ({is_device}) {device.text} else {otherwise} }}"
    return _with_device_lambdas(host, device) if space == "host" else device.text


def _with_own_labels(body: _Piece) -> str:
    """Two bodies are about to share one function, in which no two labels may have one name."""
    code = body.code
    for label in {code[index + 1] for index in code.find_in(body.span, "goto")}:
        for index in code.find_in(body.span, label):
            is_label = code[index + 1] == ":" and code[index - 1] in _BEFORE_LABEL
            if is_label or code[index - 1] == "goto":
                code.replace(index, f"__on_host_{label}")
    return code.render(body.span)


def _with_device_lambdas(host: _Piece, device: _Piece) -> str:
    """The host's body, in which each device lambda is merged with its twin in the device's."""
    code = host.code
    twins = _device_lambdas(device)
    parts, position = [], code.tokens[host.span.start].start
    for place, lambdas in _device_lambdas(host).items():
        if len(twins[place]) not in (0, len(lambdas)):
            reason = (
                "the CPU target cannot match this line's lambdas with and without __CUDA_ARCH__"
            )
            return f'{{ {place.marker}static_assert(false, "{reason}"); }}'
        for own, twin in zip(lambdas, twins[place], strict=False):
            parts.append(code.text[position : code.tokens[own.span.start].start])
            parts += [twin.location.marker, _merge(own, twin), code.location(own.span[-1]).marker]
            position = code.tokens[own.span[-1]].end
    return "".join([*parts, code.text[position : code.tokens[host.span[-1]].end]])


def _device_lambdas(body: _Piece) -> dict[Location, list[_Piece]]:
    found = defaultdict(list)
    for each in find_inner_device_functions(body.code, body.span):
        found[body.code.location(each.head.start)].append(_Piece(body.code, each.body, each))
    return found


def _text_before_code(code: Code) -> str:
    return code.text[: code.tokens[0].start] if code.tokens else code.text


def _pieces(code: Code) -> list[_Piece]:
    bodies = {each.body.start: each for each in Outline(code).functions}
    starts = []
    index, after_body = 0, True
    while index < len(code):
        gap = code.text[code.tokens[index - 1].end : code.tokens[index].start]
        if after_body or index in bodies or "\n" in gap:
            starts.append(index)
        after_body = index in bodies
        index = bodies[index].body.stop if after_body else index + 1
    ends = pairwise([*starts, len(code)])
    return [_Piece(code, range(start, stop), bodies.get(start)) for start, stop in ends]
