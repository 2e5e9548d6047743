"""Preprocesses a CUDA source: for the host, and for the device too where it tells them apart."""

import re
from typing import NamedTuple

from nvcc_plugin.build.dependencies import read_depfile
from nvcc_plugin.files import read_text
from nvcc_plugin.targets.cpu.prelude import Prelude
from nvcc_plugin.targets.cpu.rewrite import (
    has_statics_on_both_sides,
    merge_passes,
    spell_out_qualifiers,
)
from nvcc_plugin.targets.cpu.unit import Unit

_ASKS_FOR_SIDE = re.compile(rb"__CUDA_ARCH__|NV_(?:IF|IF_ELSE|DISPATCH)_TARGET")


class Preprocessed(NamedTuple):
    text: str
    warnings: str
    for_host: str
    for_device: str
    """What each pass gave, before they were joined into `text`."""


def preprocess(unit: Unit, prelude: Prelude) -> Preprocessed:
    host, log = _one_pass(unit, prelude, "host", [])
    if not _asks_for_side(unit):
        text = merge_passes(host, host)[0] if has_statics_on_both_sides(host) else host
        return Preprocessed(text, log, host, host)
    macro = f"-D__CUDA_ARCH__={unit.settings.capability * 10}"
    device, _ = _one_pass(unit, prelude, "device", [macro])
    text, conflicts = merge_passes(host, device)
    warnings = "".join(
        f"{place.file[1:-1]}:{place.line}:1: warning: on the CPU, host code too sees the "
        "declarations that __CUDA_ARCH__ selects here\n"
        for place in conflicts
    )
    return Preprocessed(text, log + warnings, host, device)


def _one_pass(unit: Unit, prelude: Prelude, name: str, macros: list[str]) -> tuple[str, str]:
    """The text, and the warnings."""
    # Defined after the prelude, a user's macro such as `-DT=float` cannot break it.
    definitions, output = unit.scratch / f"{name}.h", unit.preprocessed_file(name)
    words = [*unit.settings.macros(for_system=False), *macros]
    words.append(f"-D__CUDA_ARCH_LIST__={unit.settings.capability * 10}")
    definitions.write_text("".join(map(_directive, words)), errors="surrogateescape")
    flags = [*unit.settings.cuda_flags, *prelude.preprocessor_flags, "-include", str(definitions)]
    log = unit.run_compiler(
        [*flags, "-E", "-x", "c++", *unit.reading_flags(name), "-o", str(output)]
    )
    return spell_out_qualifiers(prelude.without_its_text(read_text(output))), log


def _asks_for_side(unit: Unit) -> bool:
    toolchain = (unit.cache_root, *unit.toolchain_dirs)
    read = read_depfile(unit.scratch / "host.d")
    files = {str(unit.source), *(each for each in read if not each.startswith(toolchain))}
    return any(_ASKS_FOR_SIDE.search((unit.project.folder / each).read_bytes()) for each in files)


def _directive(flag: str) -> str:
    name, equals, value = flag[2:].partition("=")
    return (
        f"#undef {name}\n"
        if flag.startswith("-U")
        else f"#define {name} {value if equals else 1}\n"
    )
