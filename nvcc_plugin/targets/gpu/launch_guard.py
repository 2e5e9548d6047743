"""Builds the launch guard, whose C++ is in guard/, once for each toolkit."""

import json
import re
from pathlib import Path
from typing import Literal, NamedTuple

from nvcc_plugin import cache, process
from nvcc_plugin.build.dependencies import read_depfile
from nvcc_plugin.errors import CompilerError
from nvcc_plugin.targets.gpu.compiler import Compiler
from nvcc_plugin.targets.protocol import NATIVE_DIR, Program, native_sources
from nvcc_plugin.toolchain.host import TOOL_ENVIRONMENT

_GUARD_DIR = Path(__file__).with_name("guard")
_OBJECT = "guard.o"


class Guard(NamedTuple):
    object_file: Path
    digest: str
    wrapped_symbols: list[str]

    @property
    def linker_options(self) -> str:
        return ",".join(f"--wrap={name}" for name in self.wrapped_symbols)


def find_guard(compiler: Compiler) -> Guard | None:
    entry = cache.find(_key(compiler))
    return _guard_in(entry) if entry else None


def build_guard(compiler: Compiler) -> Guard | None:
    """None if it does not build here, which must not stop the user's program."""
    try:
        return _guard_in(cache.fetch(_key(compiler), lambda to: _build(compiler, to)))
    except CompilerError as error:
        process.announce(f"# The launch guard does not build:\n{str(error)[:2000]}")
        return None


def unguarded_notice(step: Literal["built", "linked"]) -> str:
    return (
        f"the launch guard could not be {step} here, so failed launches, failed calls and faults "
        "go unreported unless the program checks for them, and kernels are not timed."
    )


def unguarded(program: Program, step: Literal["built", "linked"]) -> Program:
    return program._replace(notices=(unguarded_notice(step),))


def _key(compiler: Compiler) -> list[str]:
    return ["guard", compiler.identity]


def _guard_in(entry: cache.Entry) -> Guard:
    return Guard(entry.folder / _OBJECT, entry.digest, json.loads(entry.log))


def _build(compiler: Compiler, folder: Path) -> cache.Made:
    # One translation unit, since the headers are most of the cost.
    unit = folder / "guard.cpp"
    sources = (*sorted(_GUARD_DIR.glob("*.cpp")), *native_sources())
    unit.write_text("".join(f"#include <{source.name}>\n" for source in sources))
    folders = [_GUARD_DIR, NATIVE_DIR, *compiler.nvcc.include_dirs]
    arguments = [compiler.host.path, "-std=c++17", "-O1", "-fPIC", "-c", unit.name, "-o", _OBJECT]
    arguments += ["-MD", "-MF", "guard.d", *(f"-I{each}" for each in folders)]
    done = process.capture(process.Command(arguments, folder, TOOL_ENVIRONMENT))
    if done.returncode:
        raise CompilerError(done.output)
    symbols = set(re.findall(rb"__wrap_(\w+)\0", (folder / _OBJECT).read_bytes()))
    symbols = {each for each in symbols if re.fullmatch(rb"_*cuda\w+", each)}
    headers = [name for name in read_depfile(folder / "guard.d") if name != unit.name]
    return cache.Made(json.dumps(sorted(each.decode() for each in symbols)), cache.Inputs(headers))
