"""Translates nvcc's flags, and the purpose of a build, into the host compiler's flags."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from nvcc_plugin import process
from nvcc_plugin.build.flags import Flags
from nvcc_plugin.cache import HEADER_PATH_VARIABLES
from nvcc_plugin.errors import CompilerError
from nvcc_plugin.options import Purpose
from nvcc_plugin.source.project import holds_nvidia_headers
from nvcc_plugin.targets.cpu.cccl import Headers
from nvcc_plugin.targets.cpu.twin import SEPARATE_SECTIONS
from nvcc_plugin.targets.protocol import BuildRequest
from nvcc_plugin.toolchain.architecture import DEFAULT_CAPABILITY
from nvcc_plugin.toolchain.host import TOOL_ENVIRONMENT, HostCompiler, find_host_compiler

INCLUDE_DIR = Path(__file__).parent / "include"

_CUDA_MACROS = (
    *("-D__CUDACC__", "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0"),
    *("-D__CUDACC_VER_BUILD__=0", "-D__CUDACC_EXTENDED_LAMBDA__", "-D__CUDACC_RELAXED_CONSTEXPR__"),
)

# CUDA code casts freely between scalars and vectors, and a GPU's maths sets no errno.
_KERNEL_FLAGS = ("-fno-strict-aliasing", "-fno-math-errno", "-fno-stack-protector")

# An observed build makes each access and barrier of the source once: no pass may split, copy or
# move one. GCC still has to optimise, or it would not inline.
_GCC_OBSERVED = (
    *("-O1", "-fno-tree-sra", "-fno-tree-ch", "-fno-tree-sink", "-fno-tree-loop-im"),
    *("-fno-thread-jumps", "-fno-tree-dominator-opts", "-fno-tree-loop-optimize"),
    "-fno-move-loop-invariants",  # It would hide addresses from callbacks.py.
)

_SYSTEM_MACRO = re.compile(r"_|NDEBUG$|CUDA_|NVCC_PLUGIN_|THRUST_|CCCL_|LIBCUDACXX_")


@dataclass(frozen=True)
class Settings:
    compiler: HostCompiler
    flags: Flags
    purpose: Purpose
    cccl: Headers | None = None
    texts: Mapping[Path, str] = field(default_factory=dict)

    @classmethod
    def of(cls, request: BuildRequest) -> "Settings":
        compiler = find_host_compiler(request.flags.last("-ccbin"))
        return cls(compiler, request.flags, request.purpose, texts=request.texts)

    @property
    def is_observed(self) -> bool:
        return self.purpose != "run"

    @property
    def is_for_debugger(self) -> bool:
        return self.purpose == "run" and self.flags.has("-G")

    @property
    def has_twin(self) -> bool:
        return self.purpose == "run" and not self.is_for_debugger and not self.texts

    @property
    def has_gangs(self) -> bool:
        """Whether blocks that are not checked may run as rewrite/gangs/ has them."""
        is_declined = "NVCC_PLUGIN_NO_GANGS" in self.flags.values("-D")
        return self.purpose == "run" and not self.is_for_debugger and not is_declined

    @property
    def makes_plain_elf(self) -> bool:
        """Whether twin.py can edit the objects."""
        return not self.is_apple and not any(word.startswith("-flto") for word in self.passed_on)

    @property
    def is_apple(self) -> bool:
        return "apple" in self.compiler.machine

    @property
    def capability(self) -> int:
        chosen = " ".join(self.flags.only("-arch", "-gencode", "-code").words)
        numbers = re.findall(r"(?:sm|compute)_(\d+)", chosen)
        return max(map(int, numbers), default=DEFAULT_CAPABILITY)

    @property
    def optimizes_host_code(self) -> bool:
        """nvcc leaves host code unoptimised unless it is asked, and programs rely on that."""
        levels = [f"-O{level}" for level in self.flags.values("-O")] + self.passed_on
        return any(re.fullmatch(r"-O(?!0).*", level) for level in levels)

    @property
    def passed_on(self) -> list[str]:
        return self.flags.values("-Xcompiler")

    @property
    def platform_flags(self) -> list[str]:
        """For every file of the program and of the runtime."""
        flags = ["-pthread", "-U_FORTIFY_SOURCE", "-D__NVCC_PLUGIN_CPU__"]
        if "NVCC_PLUGIN_UCONTEXT" in self.flags.values("-D"):
            flags.append("-DNVCC_PLUGIN_UCONTEXT")
            if self.is_apple:
                flags += ["-D_XOPEN_SOURCE", "-D_DARWIN_C_SOURCE"]
        if self.compiler.machine.startswith("x86_64") and not self.is_apple:
            flags.append("-fcf-protection=none")  # Fibers do not keep a shadow stack.
        if not self.is_apple:
            flags.append("-ftls-model=initial-exec")  # With local-exec, std::call_once crashes.
        return flags

    @property
    def cuda_flags(self) -> list[str]:
        """Everything that a precompiled header must share with the .cu files that use it."""
        observed = ["-O0"] if self.compiler.is_clang else _GCC_OBSERVED
        flags = [self.standard, *self.platform_flags, *_CUDA_MACROS, *_KERNEL_FLAGS]
        flags += [word for word in self.passed_on if not word.startswith(("-O", "-Wl,", "-l"))]
        flags += observed if self.is_observed else ["-O0" if self.is_for_debugger else "-O2"]
        if self.purpose == "sanitize" and not self.compiler.is_clang:
            flags.append("-fexpensive-optimizations")  # So that it fuses as the fast code does.
        flags += self._indirect_call_flags
        if not self.is_apple:
            flags += SEPARATE_SECTIONS
        if self.flags.last("-default-stream") == "per-thread":
            flags.append("-DCUDA_API_PER_THREAD_DEFAULT_STREAM")
        flags += [*self.macros(for_system=True), *self.observer_flags]
        if self._fuses_multiply_add:
            flags.append("-mfma")
        if self.has_gangs:
            flags += self._vectorising_flags
        if self.flags.last("-fmad") == "false":
            flags.append("-ffp-contract=off")
        if self.compiler.is_clang:
            flags += ["-fno-strict-return", "-Wno-c++11-narrowing", "-Wno-register"]
            flags += self._allow_unset_arguments
        else:
            flags += ["-Wno-narrowing", "-Wno-register", "-Wno-psabi", "-fno-working-directory"]
            if self._compiler_major >= 13:  # Falling off the end of an unoptimised function traps.
                flags.append("-fno-unreachable-traps")
        flags.append("-Wno-shadow")  # A rewritten kernel declares its parameters twice.
        return [*flags, *self.flags.only("-w").words, *self._header_flags]

    def host_flags(self, source: Path) -> list[str]:
        """For a file that nvcc would hand straight to the host compiler."""
        language = ["-x", "c"] if source.suffix == ".c" else ["-x", "c++", self.standard]
        levels = [f"-O{level}" for level in self.flags.values("-O")]
        return [
            *(*language, *self.platform_flags, "-D__NVCC__", *levels, *self.passed_on),
            *(*self.macros(for_system=True), *self.macros(for_system=False), *self.observer_flags),
            *(*self.flags.only("-w").words, *self._header_flags),
        ]

    @property
    def _header_flags(self) -> list[str]:
        folders = [*(self.cccl.include_dirs if self.cccl else []), str(INCLUDE_DIR)]
        flags = [word for folder in folders for word in ("-isystem", folder)]
        return [*flags, "-DNVCC_PLUGIN_HAS_CCCL"] if self.cccl else flags

    @property
    def standard(self) -> str:
        year = (self.flags.last("-std") or "c++17")[-2:]
        return f"-std=gnu++{year if year.startswith('2') else '17'}"

    @property
    def observer_flags(self) -> list[str]:
        if self.is_observed:
            return ["-DNVCC_PLUGIN_OBSERVED", "-gdwarf-4", "-g1", "-fno-omit-frame-pointer"]
        # The checks name lines of host code too.
        return ["-g"] if self.flags.has("-g", "-G") else ["-gdwarf-4", "-g1"]

    @property
    def instrumenting_flags(self) -> list[str]:
        """These call the runtime's own `__tsan_*` functions; ThreadSanitizer is not linked."""
        calls = int(self.is_observed)
        steps = "bb,no-prune,trace-pc" if self.compiler.is_clang else "trace-pc"
        coverage = [f"-fsanitize-coverage={steps},trace-cmp"] if self.is_observed else []
        if self.compiler.is_clang:
            options = ["distinguish-volatile", "instrument-read-before-write"]
            options.append(f"instrument-func-entry-exit={calls}")
            return [
                "-fsanitize=thread",
                *coverage,
                *(w for each in options for w in ("-mllvm", f"-tsan-{each}")),
            ]
        return [
            *("-fsanitize=thread", "--param=tsan-distinguish-volatile=1", "-Wno-tsan"),
            f"--param=tsan-instrument-func-entry-exit={calls}",
            *coverage,
            # Lanes meet in the order of their addresses in the code, which must be the source's.
            *("-fno-reorder-blocks", "-fno-reorder-blocks-and-partition", "-fno-thread-jumps"),
        ]

    @property
    def undefined_behaviour_flags(self) -> list[str]:
        """For the checks of local arrays and of arithmetic."""
        has_own = any(word.startswith("-fsanitize=") for word in self.passed_on)
        if self.purpose != "sanitize" or has_own or not self.makes_plain_elf:
            return []
        if self.compiler.is_clang:  # Its checks are branches, which hide a thread's own.
            return ["-fsanitize=array-bounds,float-cast-overflow,shift-exponent"]
        arithmetic = "signed-integer-overflow,float-cast-overflow,shift-exponent"
        return [f"-fsanitize=bounds-strict,object-size,alignment,{arithmetic}"]

    def macros(self, *, for_system: bool) -> list[str]:
        """Those that steer system headers must come before them, and no others may."""
        words = self.flags.macros
        return [word for word in words if bool(_SYSTEM_MACRO.match(word[2:])) == for_system]

    @property
    def _indirect_call_flags(self) -> list[str]:
        """These send calls through pointers to runtime/checks/sanitize/indirect_calls.cpp."""
        is_x86_elf = self.compiler.machine.startswith("x86_64") and not self.is_apple
        if self.purpose != "sanitize" or not is_x86_elf:
            return []
        if self.compiler.is_clang:
            return ["-mretpoline-external-thunk"]
        return ["-mindirect-branch=thunk-extern", "-mindirect-branch-register"]

    @property
    def _vectorising_flags(self) -> list[str]:
        """None of them changes a value. A GPU has no floating-point traps."""
        if self.compiler.is_clang:
            return []
        flags = ["-ftree-loop-vectorize", "-fvect-cost-model=dynamic", "-fno-trapping-math"]
        # A loop over lanes may be longer than a tile's row, which must neither end it nor warn.
        flags.append("-fno-aggressive-loop-optimizations")
        is_wide = self._fuses_multiply_add and "avx2" in _processor_features()
        return [*flags, "-mavx2"] if is_wide else flags

    @property
    def _compiler_major(self) -> int:
        return int(self.compiler.version.split(".")[0])

    @property
    def _allow_unset_arguments(self) -> list[str]:
        """Lanes pass unset variables to a broadcast, and Clang would assume that they never do."""
        major = self._compiler_major
        option = "-disable-noundef-analysis" if major == 14 else "-no-enable-noundef-analysis"
        return ["-Xclang", option] if major >= 14 and not self.is_apple else []

    @property
    def fuses_only_for_the_device(self) -> bool:
        """Whether nvcc's host compiler would not have had the instruction."""
        is_asked_for = any(
            word.startswith(("-march=", "-mfma", "-mavx512")) for word in self.passed_on
        )
        return self._fuses_multiply_add and not is_asked_for

    @property
    def _fuses_multiply_add(self) -> bool:
        """A GPU rounds `a * b + c` once. GCC does so too where it optimises and is allowed to."""
        is_eligible = self.purpose != "profile"
        is_gcc_on_x86 = not self.compiler.is_clang and self.compiler.machine.startswith("x86_64")
        return is_eligible and is_gcc_on_x86 and "fma" in _processor_features()

    def run_compiler(self, arguments: list[str], folder: Path | None = None) -> process.Completed:
        """Raises `CompilerError` if it fails."""
        command = process.Command([self.compiler.path, *arguments], folder, _environment())
        completed = process.capture(command)
        if completed.returncode:
            raise CompilerError(completed.stderr)
        return completed


def _environment() -> dict[str, str]:
    environment = dict(TOOL_ENVIRONMENT)
    for name in HEADER_PATH_VARIABLES:
        if folders := os.environ.get(name):
            kept = [each for each in folders.split(os.pathsep) if not holds_nvidia_headers(each)]
            environment[name] = os.pathsep.join(kept)
    return environment


@cache
def _processor_features() -> list[str]:
    try:
        with Path("/proc/cpuinfo").open() as facts:
            return next((line.split() for line in facts if line.startswith("flags")), [])
    except OSError:
        return []
