"""What the calls in a piece of device code may do, found by following their names."""

import enum
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from nvcc_plugin.source.cpp.code import Code
from nvcc_plugin.source.cpp.declarations import class_names, function_name
from nvcc_plugin.source.cpp.declarators import (
    ATTRIBUTES,
    BEFORE_EXPRESSION,
    TYPE_OPERATORS,
    TYPE_WORDS,
    declared_names,
)
from nvcc_plugin.source.cpp.functions import Function, is_constexpr
from nvcc_plugin.source.cpp.outline import Outline
from nvcc_plugin.targets.cpu.rewrite.gangs.constants import Constants


class Effect(enum.Flag):
    NONE = 0
    BARRIER = enum.auto()
    WARP = enum.auto()
    WAIT = BARRIER | WARP
    THREAD_INDEX = enum.auto()
    """A called function reads `threadIdx`."""
    ATOMIC = enum.auto()
    SERIAL = enum.auto()
    """The compiler will not vectorise it."""
    IMPURE = enum.auto()
    """Its result may depend on more than its arguments and what they point to, or it may write."""
    UNKNOWN = enum.auto()


SHUFFLES = {
    "__shfl_sync": "indexed_lane",
    "__shfl_up_sync": "lower_lane",
    "__shfl_down_sync": "higher_lane",
    "__shfl_xor_sync": "flipped_lane",
}
VOTES = ("__ballot_sync", "__any_sync", "__all_sync")

_SYNTAX = {
    *("if", "for", "while", "switch", "constexpr", "static_assert", "alignof", "noexcept"),
    *("static_cast", "reinterpret_cast", "operator", "__builtin_expect", "const", "__restrict__"),
    *(*BEFORE_EXPRESSION, *TYPE_WORDS, *TYPE_OPERATORS, *ATTRIBUTES, "aligned"),
}
_BEFORE_CALL = (*BEFORE_EXPRESSION, "template", "xor", "bitand", "bitor", "compl", "not_eq")
_VECTOR = r"u?(?:char|short|int|long|longlong|float|double)[1-4]"
_LIBRARY = {
    Effect.BARRIER | Effect.IMPURE: "__syncthreads",
    Effect.WARP | Effect.IMPURE: "|".join(["__syncwarp", *SHUFFLES, *VOTES]),
    Effect.ATOMIC | Effect.SERIAL | Effect.IMPURE: (
        r"atomic(?:Add|Sub|Min|Max|And|Or|Xor|Inc|Dec|Exch|CAS)(?:_block)?"
    ),
    Effect.NONE: (
        r"u?(?:ll)?(?:min|max)|(?:l|ll|f)?absf?|(?:r?sqrt|fma|copysign|fdivide|__fdivide)f?"
        r"|__saturatef|__ld(?:g|ca|cs|lu)|__u?mul24|__[a-z\d]+_as_[a-z\d]+|__builtin_(?:inf|nan"
        rf"|huge_val)f?|(?:make_)?{_VECTOR}|dim3|(?:size|u?int\d+)_t|uint|lowest|infinity|size|stride"
    ),
    Effect.SERIAL: (
        r"(?:__)?(?:a?(?:sin|cos|tan)h?|atan2|(?:sin|cos)pi|exp(?:2|10|m1)?|log(?:2|10|1p)?|pow"
        r"|r?cbrt|r?hypot|erf(?:c|inv)?|normcdf(?:inv)?|[lt]gamma|fmod|fmin|fmax|floor|ceil|trunc"
        r"|l{0,2}(?:round|rint)|nearbyint|ldexp|isnan|isinf|isfinite|signbit)f?"
        r"|__(?:popc|clz|ffs|brev)(?:ll)?|__u?mul(?:64)?hi|__\w+_r[nzud]|__h[a-z]+2?|half2?"
        r"|__(?:hal[fv]|bfloat16|float|low|high)\w*2\w+|tex[123]D(?:fetch)?|cuC\w+|make_cu\w*Complex"
    ),
    Effect.SERIAL | Effect.IMPURE: r"curand(?:_\w+)?|(?:__)?sincosf?|modff?|frexpf?|memcpy",
    Effect.IMPURE: "__st(?:wb|cg|cs|wt)",
    # Even if the program has a function of that name, the call may be the library's.
    Effect.UNKNOWN: "printf|malloc|free|clock|memset",
}
_LIBRARY_PATTERNS = {effect: re.compile(pattern) for effect, pattern in _LIBRARY.items()}
_NEVER_IN_A_GANG = ("asm", "__asm", "__asm__", "new", "delete", "throw", "const_cast", "volatile")
_HIDES_EFFECTS = ("virtual", "mutable", "atomic", "atomic_ref")
_DEEPEST_CALL = 20


class Effects:
    def __init__(self, code: Code, outline: Outline) -> None:
        self._code, self._outline = code, outline
        self._functions: dict[str, list[Function]] = defaultdict(list)
        self._known: dict[str, Effect] = {}
        self._open: list[str] = []
        for each in outline.functions:
            if each.space != "host" or is_constexpr(code, each.head):
                self._functions[code[self.name_of(each)]].append(each)
        self.constants = Constants(code, outline)
        self._types: set[str] = set()
        self._bodiless: set[str] = set()
        self._members: set[str] = set()
        self._read_declarations()

    def name_of(self, function: Function) -> int:
        return function_name(self._code, function.head, function.parameters).start

    def functions_named(self, name: str) -> list[Function]:
        return self._functions.get(name, [])

    @property
    def allow_gangs(self) -> bool:
        """False if code that runs without being named may wait, or ask which thread it is in."""
        code, outline = self._code, self._outline
        for index in code.find_all(*_HIDES_EFFECTS):
            if not (each := outline.function_at(index)) or each.space != "host":
                return False
            if code[index].startswith("atomic") and code[index - 2] != "std":
                return False
        found = Effect.NONE
        for function in outline.device_functions:
            if function.space != "kernel" and self._runs_unnamed(function):
                found |= self._of_function(function)
        for member in outline.declarations:
            if member.scope.classes and member.parameters is None and not member.members:
                found |= self._of_callee(member.head) & ~Effect.UNKNOWN
        return not found & ~(Effect.SERIAL | Effect.IMPURE)

    @cached_property
    def objects_may_refer(self) -> bool:
        """Whether a class has a reference, or a constructor that is given one."""
        code = self._code
        constructors = (each.head for name in self._types for each in self.functions_named(name))
        fields = (
            each.head
            for each in self._outline.declarations
            if each.scope.classes and each.parameters is None and not each.members
        )
        return any(code.has(head, "&") for head in (*constructors, *fields))

    def calls_in(self, span: range) -> Iterator[tuple[int, int]]:
        """Each called name, with the parenthesis that opens its arguments."""
        code = self._code
        for opening in code.find_in(span, "("):
            name = code.angles.get(opening - 1, opening) - 1
            is_declared = code.is_name(name - 1) and code[name - 1] not in _BEFORE_CALL
            if code.is_name(name) and code[name] not in _SYNTAX and not is_declared:
                yield name, opening

    def of(self, span: range) -> Effect:
        code = self._code
        found = Effect.UNKNOWN if code.has(span, *_NEVER_IN_A_GANG) else Effect.NONE
        if any(code.words[each : each + 3] == ["<"] * 3 for each in code.find_in(span, "<")):
            found |= Effect.UNKNOWN
        for before in (each - 1 for each in code.find_in(span, "(")):
            is_pointed_to = code[before] == ")" and code[code.partners.get(before, 0) + 1] == "*"
            found |= Effect.UNKNOWN if is_pointed_to or code[before] == "]" else Effect.NONE
        if code.has(span, "for", "while", "switch"):
            found |= Effect.SERIAL
        for name, _ in self.calls_in(span):
            found |= self.of_call(name)
        return found

    def of_call(self, name: int) -> Effect:
        word = self._code[name]
        matches = (effect for effect, each in _LIBRARY_PATTERNS.items() if each.fullmatch(word))
        library = next(matches, None)
        if self._code[name - 1] in (".", "->") and word not in self._members:
            return Effect.UNKNOWN if library is None else library  # CUB's methods wait.
        if word in self._functions or word in self._bodiless:
            hides_wait = library and library & Effect.WAIT
            return Effect.UNKNOWN if hides_wait else self._of_name(word) | (library or Effect.NONE)
        if library is not None:
            return library
        return Effect.IMPURE if word in self._types or self._is_given(name) else Effect.UNKNOWN

    def _is_given(self, name: int) -> bool:
        """Whether it is a template's parameter or has the type of one, or is a member being set."""
        code, function = self._code, self._outline.function_at(name)
        if function and name < function.body.start and code[name - 1] in (":", ","):
            return True
        whole = self._outline.outermost_at(name)
        if not whole or code[whole.head.start] != "template":
            return False
        earlier = code.find_in(range(whole.head.start, name), code[name])
        return any(code[each + 1] not in ("(", "<") for each in earlier)

    def _of_name(self, name: str) -> Effect:
        if name in self._open or len(self._open) > _DEEPEST_CALL:
            return Effect.SERIAL if name == self._open[-1] else Effect.UNKNOWN
        if name not in self._known:
            self._open.append(name)
            found = Effect.UNKNOWN if name in self._bodiless else Effect.NONE
            for function in self.functions_named(name):
                found |= self._of_function(function)
            self._known[self._open.pop()] = found
        return self._known[name]

    def _of_function(self, function: Function) -> Effect:
        code, body = self._code, function.body
        found = self._of_callee(function.span)
        for head in function.prototypes:
            equals = code.find_in(head, "=")
            found |= self._of_callee(range(equals[0], head.stop)) if equals else Effect.NONE
        if function.space == "kernel" or (Effect.ATOMIC in found and self.may_spin(body)):
            found |= Effect.UNKNOWN
        is_formula = code[body.start + 1] == "return" and len(code.find_in(body, ";")) == 1
        may_write = re.search(r"\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)", code.source(body))
        return found if is_formula and not may_write else found | Effect.IMPURE

    def _of_callee(self, span: range) -> Effect:
        reads_index = self._code.has(span, "threadIdx")
        return self.of(span) | (Effect.THREAD_INDEX | Effect.IMPURE if reads_index else Effect.NONE)

    def may_spin(self, span: range) -> bool:
        """Whether it uses an atomic function's result, and so may wait for another thread."""
        code = self._code
        return any(
            not self._begins_statement(name) or code[code.skip(opening)] != ";"
            for name, opening in self.calls_in(span)
            if code[name].startswith("atomic")
        )

    def _begins_statement(self, index: int) -> bool:
        code = self._code
        if code[index - 1] == ")":  # It could be a cast's.
            return code[code.partners.get(index - 1, 0) - 1] in ("if", "for", "while")
        return code[index - 1] in (";", "{", "}", "else") and code[code.enclosing(index)] == "{"

    def _runs_unnamed(self, function: Function) -> bool:
        """An operator, a constructor, a destructor, a lambda, or a pointer's target."""
        code = self._code
        name = code[self.name_of(function)]
        if function not in self.functions_named(name) or name in ("operator", "~", *self._types):
            return True
        after = (max(each, code.angles.get(each + 1, each)) + 1 for each in code.find_all(name))
        return any(code[each] != "(" for each in after)

    def _read_declarations(self) -> None:
        code = self._code
        prototypes = {head for each in self._outline.functions for head in each.prototypes}
        for each in self._outline.declarations:
            head = each.head
            if each.members:
                self._types.update(class_names(code, each))
            elif each.scope.classes and each.parameters is not None:
                self._members.add(code[function_name(code, head, each.parameters).start])
            if code[head.start] == "using":
                self._types.add(code[head.start + 1])
            elif code[head.start] == "typedef":
                self._types.update(code[index] for index, _ in declared_names(code, head[1:]))
            elif each.parameters is not None and not each.body and head not in prototypes:
                name = code[function_name(code, head, each.parameters).start]
                self._bodiless |= {name} if code.has(head, "__device__") else set()
