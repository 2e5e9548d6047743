"""Sorts nvcc's flags by what a build for the CPU does with them."""

from difflib import get_close_matches

from nvcc_plugin.build.flags import FILE, FORWARDING_FLAGS, Flags, flag_for_each, is_host_compilers
from nvcc_plugin.cli.stand_ins.nvcc_line import PHASE_FLAGS
from nvcc_plugin.common.nvcc_flags import NAMES
from nvcc_plugin.errors import BuildError
from nvcc_plugin.toolchain.architecture import ARCHITECTURE_FLAGS

_THE_STAND_INS_OWN = (
    *(name for names in PHASE_FLAGS.values() for name in names),
    *("-o", "-odir", "-run-args", "-MD", "-MMD", "-MF", "-MT", "-MP", "-v", *FORWARDING_FLAGS),
)
_HONOURED = (
    *(FILE, "-I", "-isystem", "-include", "-D", "-U", "-L", "-l", "-Xcompiler", "-Xlinker"),
    *("-O", "-g", "-G", "-std", "-x", "-ccbin", "-w", "-fmad", "-default-stream"),
    *ARCHITECTURE_FLAGS,
    # What these ask for always holds on the CPU.
    *("-rdc", "-lineinfo", "-m", "-m64", "-cudart", "-cudadevrt", "-allow-unsupported-compiler"),
    *("-extended-lambda", "-expt-extended-lambda", "-expt-relaxed-constexpr"),
    *("-Wno-deprecated-gpu-targets", "-Wno-deprecated-declarations"),
)
_FOR_THE_CHECKER = (
    *("-Xptxas", "-res-usage", "-Xcudafe", "-Werror", "-Wreorder", "-Wdefault-stream-launch"),
    *("-Wmissing-launch-bounds", "-diag-error", "-diag-suppress", "-diag-warn", "-brief-diag"),
)
_WRITE_FILES = ("-keep", "-keep-dir", "-save-temps")
_HOST_WRITES_FILES = ("--coverage", "-ftest-coverage", "-fprofile-arcs", "-save-temps")


def for_the_build(given: Flags) -> Flags:
    flags = given.without(*_THE_STAND_INS_OWN, *_WRITE_FILES)
    if {*_HOST_WRITES_FILES, "-MD", "-MMD"} & set(host := flags.values("-Xcompiler")):
        kept = (word for word in host if word not in (*_HOST_WRITES_FILES, "-MD", "-MMD"))
        flags = flags.without("-Xcompiler").plus(*flag_for_each("-Xcompiler", kept))
    if given.has(*FORWARDING_FLAGS):
        unknown = [each.name for each in flags.items if not each.is_known]
        flags = flags.without(*unknown).plus(*flag_for_each("-Xcompiler", unknown))
    return flags.plus("-rdc=true") if given.has("-dc") else flags


def refuse_unknown(given: Flags) -> None:
    """For a build that no nvcc sees."""
    if unknown := for_the_build(given).unknown:
        close = get_close_matches(unknown[0].partition("=")[0], NAMES, 1, 0.7)
        cure = f"Did you mean {close[0]}?" if close else ""
        if is_host_compilers(unknown[0]) or not cure:
            cure = f"To give it to the host compiler, write -Xcompiler {unknown[0]}."
        raise BuildError(f"Unknown option '{unknown[0]}'. {cure}")


def without_effect(given: Flags, *, is_checked: bool) -> list[str]:
    """`is_checked` says whether nvcc also compiles the code, for its messages."""
    ignored = for_the_build(given).without(*_HONOURED)
    ignored = ignored.without(*_FOR_THE_CHECKER) if is_checked else ignored
    words = [" ".join(each.words) for each in (*ignored.items, *given.only(*_WRITE_FILES).items)]
    return words + [word for word in given.values("-Xcompiler") if word in _HOST_WRITES_FILES]
