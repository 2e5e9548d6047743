"""Puts a checked twin of a file's code into its fast object, so that a run can use either.

The twin is the same source, compiled as for --sanitize. Its functions become private and call each
other. All that has an identity stays the fast object's: variables, virtual tables, constructors
and the addresses of functions. A table of pairs tells runtime/checks/sanitize/twins.cpp where the
twin of each kernel is, and of each function that may be called through a pointer.

Both objects must have been compiled with a section for each function and variable.
"""

from collections.abc import Iterator
from typing import NamedTuple

from nvcc_plugin.targets.cpu import callbacks, elf
from nvcc_plugin.targets.cpu.elf import ObjectFile, Relocation, Section, Symbol

SEPARATE_SECTIONS = ("-ffunction-sections", "-fdata-sections")

_ROW_RUNNER = b"7run_rowEv"
_WIDE_ALIGNMENT = 256
_POISON = b"\xcd"
_PAIRS = b"nvcc_plugin_twins"
_CHECKED = b".checked"
_LEFT_OUT = (b".init_array", b".fini_array", b".ctors", b".eh_frame", b".note", b".comment")

# See runtime/checks/streams/clocks.h.
_WATCHED_CLOCKS = (
    *(b"clock", b"clock_gettime", b"gettimeofday"),
    *(b"_ZNSt6chrono3_V212steady_clock3nowEv", b"_ZNSt6chrono3_V212system_clock3nowEv"),
)


class _Machine(NamedTuple):
    """Kinds of relocation, from the processor's ELF supplement, and an instruction that jumps."""

    address: int
    calls: tuple[int, ...]
    jump: bytes
    jump_relocation: tuple[int, int, int]
    """Its offset, kind and addend."""


_X86_PC32 = 2
_MACHINES = {
    elf.X86_64: _Machine(1, (4,), b"\xe9\0\0\0\0", (1, 4, -4)),
    elf.AARCH64: _Machine(257, (282, 283), b"\0\0\0\x14", (0, 282, 0)),
}


def ready_for_checks(image: bytes, twin: bytes | None, *, is_for_profile: bool) -> bytes:
    """An object of an unknown format is returned as it is, and its kernels go unchecked."""
    try:
        file = elf.read(image)
        if twin and file.machine in _MACHINES:
            _Merger(file, elf.read(twin)).merge()
        callbacks.drop_thread_local_accesses(file)
        if not is_for_profile:
            callbacks.join_blocks_to_next_calls(file)
        _space_variables_apart(file)
        for symbol in () if is_for_profile else file.symbols:
            if not symbol.section and symbol.name in _WATCHED_CLOCKS:
                symbol.name = b"nvcc_plugin_" + symbol.name
        return elf.write(file)
    except elf.UnsupportedObjectError:
        return image


def _space_variables_apart(file: ObjectFile) -> None:
    """The rewriter aligns device variables widely. A gap after each then shows an overrun, and
    lets the checks close a __managed__ variable's pages without closing anything else."""
    for section in file.sections:
        is_data = section.flags & (elf.ALLOC | elf.EXECUTABLE) == elf.ALLOC
        if is_data and section.alignment >= _WIDE_ALIGNMENT:
            gap = _WIDE_ALIGNMENT + -(section.size + _WIDE_ALIGNMENT) % section.alignment
            section.size += gap
            filler = b"\0" if section.flags & elf.WRITE else _POISON
            section.data += b"" if section.kind == elf.NOBITS else filler * gap


class _Merger:
    def __init__(self, fast: ObjectFile, twin: ObjectFile) -> None:
        self._fast, self._twin = fast, twin
        self._machine = _MACHINES[fast.machine]
        self._by_name = {each.name: each for each in fast.symbols if each.kind != elf.FILE}
        self._owners = _owners(fast) | _owners(twin)
        self._address_taken = set(self._functions_whose_address_is_taken(fast))
        self._variables = {
            each: self._by_name[each.name] for each in twin.symbols if self._is_same_variable(each)
        }
        self._left_out = {each.section for each in self._variables if self._fills_section(each)}
        self._left_out |= {each for each in twin.sections if each.name.startswith(_LEFT_OUT)}
        self._jumps: dict[bytes, Symbol] = {}

    def merge(self) -> None:
        kept = [each for each in self._twin.sections if each not in self._left_out]
        pairs = self._pairs()
        for section in kept:
            section.flags &= ~elf.IN_GROUP
            section.relocations = [self._redirected(section, each) for each in section.relocations]
        self._fast.sections += [*kept, pairs]
        for symbol in self._twin.symbols:
            if symbol.kind == elf.FILE or (symbol.section and symbol.section not in self._left_out):
                self._adopt(symbol)

    def _is_same_variable(self, symbol: Symbol) -> bool:
        other = self._by_name.get(symbol.name)
        if symbol.kind not in (elf.OBJECT, elf.THREAD_LOCAL) or not (symbol.section and other):
            return False
        # The compiler numbers its own tables, as in CSWTCH.7, and differently in each object.
        is_the_programs = b"." not in symbol.name and symbol.size == other.size
        return is_the_programs or symbol.binding != elf.LOCAL

    def _fills_section(self, symbol: Symbol) -> bool:
        return bool(symbol.section and symbol.section.size == symbol.size)

    def _meant(self, symbol: Symbol) -> Symbol:
        """The assembler names a local symbol by its section."""
        is_section = symbol.kind == elf.SECTION and symbol.section
        return self._owners.get(symbol.section, symbol) if is_section else symbol

    def _is_call(self, section: Section, relocation: Relocation) -> bool:
        if self._fast.machine == elf.X86_64 and relocation.kind == _X86_PC32:
            # Only an operand in memory follows a byte of this form.
            return section.data[relocation.offset - 1] & 0xC7 != 0x05
        return relocation.kind in self._machine.calls

    def _takes_address(self, section: Section, relocation: Relocation) -> bool:
        if self._meant(relocation.symbol).kind != elf.FUNCTION or not section.flags & elf.ALLOC:
            return False
        if section.flags & elf.EXECUTABLE:
            return relocation.addend in (0, -4) and not self._is_call(section, relocation)
        return relocation.kind == self._machine.address and relocation.addend == 0

    def _functions_whose_address_is_taken(self, file: ObjectFile) -> Iterator[bytes]:
        for section in file.sections:
            for relocation in section.relocations:
                if self._takes_address(section, relocation):
                    yield self._meant(relocation.symbol).name

    def _redirected(self, section: Section, relocation: Relocation) -> Relocation:
        symbol = self._meant(relocation.symbol)
        if symbol in self._variables:
            symbol = self._variables[symbol]
        elif not symbol.section:
            is_call = section.flags & elf.EXECUTABLE and self._is_call(section, relocation)
            symbol = self._callee(symbol) if is_call else self._outside(symbol)
        elif self._has_fast_address(symbol) and self._takes_address(section, relocation):
            symbol = self._by_name[symbol.name]
        else:
            return relocation
        return relocation._replace(symbol=symbol)

    def _has_fast_address(self, function: Symbol) -> bool:
        """The optimiser may change how a local function is called, unless its address is taken."""
        other = self._by_name.get(function.name)
        return bool(other and (other.binding != elf.LOCAL or other.name in self._address_taken))

    def _outside(self, symbol: Symbol) -> Symbol:
        if symbol.name not in self._by_name:
            self._by_name[symbol.name] = symbol
            self._fast.symbols.append(symbol)
        return self._by_name[symbol.name]

    def _callee(self, function: Symbol) -> Symbol:
        """Another file's twin of it, if the linker finds one, or else a jump to the function."""
        target = self._outside(function)
        if function.name.startswith((b"__", b"_ZN11nvcc_plugin")):
            return target
        if function.name not in self._jumps:
            offset, kind, addend = self._machine.jump_relocation
            code, flags = self._machine.jump, elf.ALLOC | elf.EXECUTABLE
            section = Section(b".text", elf.PROGBITS, flags, code, len(code), 4)
            section.relocations.append(Relocation(offset, kind, target, addend))
            jump = Symbol(function.name + _CHECKED, elf.WEAK, elf.FUNCTION, section, 0, len(code))
            self._fast.sections.append(section)
            self._fast.symbols.append(self._jumps.setdefault(function.name, jump))
        return self._jumps[function.name]

    def _adopt(self, symbol: Symbol) -> None:
        is_function = symbol.kind == elf.FUNCTION
        if is_function and symbol.binding == elf.GLOBAL:
            symbol.name += _CHECKED
        elif is_function or symbol.binding == elf.LOCAL or symbol.name in self._by_name:
            symbol.binding = elf.LOCAL
        else:
            symbol.binding = elf.WEAK  # An inline variable that another file may use too.
        self._fast.symbols.append(symbol)

    def _pairs(self) -> Section:
        runners = [
            function
            for each in self._twin.symbols
            if each.name.endswith(_ROW_RUNNER) or each.name in self._address_taken
            if each.kind == elf.FUNCTION and each.section and each.name in self._by_name
            for function in (self._by_name[each.name], each)
        ]
        size = 8 * len(runners)
        section = Section(_PAIRS, elf.PROGBITS, elf.ALLOC | elf.WRITE, bytes(size), size, 8)
        section.relocations = [
            Relocation(8 * index, self._machine.address, each, 0)
            for index, each in enumerate(runners)
        ]
        return section


def _owners(file: ObjectFile) -> dict[Section | None, Symbol]:
    """The function or variable that fills each section."""
    return {
        each.section: each
        for each in file.symbols
        if each.kind in (elf.OBJECT, elf.FUNCTION, elf.THREAD_LOCAL)
        if each.section and each.size == each.section.size
    }
