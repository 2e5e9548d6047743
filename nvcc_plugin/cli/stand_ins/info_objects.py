"""Makes the small objects that carry the build info."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from nvcc_plugin import cache, process
from nvcc_plugin.cli.stand_ins import build_info
from nvcc_plugin.cli.stand_ins.folder import CPU_SYMBOL, EXPLAINER, helper_script
from nvcc_plugin.errors import BuildError
from nvcc_plugin.files import digest_of
from nvcc_plugin.targets.protocol import Object
from nvcc_plugin.toolchain.host import TOOL_ENVIRONMENT, HostCompiler

_READS_A_CLOCK = re.compile(
    r"\b(_|nvcc_plugin_)?"  # As the checks rename them.
    r"(clock|clock_gettime|gettimeofday|omp_get_wtime|MPI_Wtime|_ZNSt\w*chrono\w*3nowEv)$"
    r"|cudaEventElapsedTime",
    re.MULTILINE,
)
_OWN_TIMES = (
    "Note: this program's kernels ran on the CPU, so its times and speed-ups are not a GPU's."
)
_NOT_OUR_LINKER = (
    "this object was built for nvcc-plugin's CPU target, so it needs that target's runtime and "
    "not libcudart. Link it with nvcc in place of g++ or gcc "
    "(in CMake, set the target's LINKER_LANGUAGE to CUDA)"
)


def for_an_object(steps: Sequence[build_info.BuildStep], compiler: HostCompiler) -> Object:
    """A link that no stand-in sees stops at CPU_SYMBOL, and prints the warning attached to it."""
    reference = f'extern "C" char {CPU_SYMBOL};\n'
    reference += f"__attribute__((used)) static char* const reference = &{CPU_SYMBOL};\n"
    warning = build_info.section(f".gnu.warning.{CPU_SYMBOL}", _NOT_OUR_LINKER)
    return _compiled(build_info.as_source(steps) + reference + warning, compiler)


def for_a_program(
    steps: Sequence[build_info.BuildStep], compiler: HostCompiler, cpu_objects: Sequence[Path] = ()
) -> Object:
    """If any of `cpu_objects` reads a clock, the program will say whose times it gives."""
    path = "".join(f"\\{byte:03o}" for byte in os.fsencode(helper_script(EXPLAINER)))
    code = f'extern "C" const char* nvcc_plugin_explainer() {{ return "{path}"; }}\n'
    if _reads_a_clock(cpu_objects, compiler):
        code += f'extern "C" const char* nvcc_plugin_last_note() {{ return "{_OWN_TIMES}"; }}\n'
    return _compiled(f"{build_info.as_source(steps)}{code}char {CPU_SYMBOL};\n", compiler)


def without_our_warning(log: str) -> str:
    lines = log.splitlines(keepends=True)
    return "".join(line for line in lines if _NOT_OUR_LINKER not in line)


def run_host_tool(*arguments: str | Path) -> None:
    done = process.capture(process.Command(arguments, None, TOOL_ENVIRONMENT))
    if done.returncode:
        raise BuildError(f"{arguments[0]} failed:\n{done.output.strip()}")


def _reads_a_clock(objects: Sequence[Path], compiler: HostCompiler) -> bool:
    tool = objects and (shutil.which(f"{compiler.machine}-nm") or shutil.which("nm"))
    needed = tool and process.capture(process.Command([tool, "-u", *objects])).stdout
    return bool(needed and _READS_A_CLOCK.search(str(needed)))


def _compiled(code: str, compiler: HostCompiler) -> Object:
    def make(folder: Path) -> cache.Made:
        (folder / "info.cpp").write_text(code)
        run_host_tool(compiler.path, "-fPIC", "-c", folder / "info.cpp", "-o", folder / "info.o")
        return cache.Made()

    entry = cache.fetch(["build info", compiler.identity, digest_of(code.encode())], make)
    return Object(Path("nvcc-plugin's build info"), entry.folder / "info.o", entry.digest)
