"""The cause and the cure of each way in which ncu fails."""

import re
from collections.abc import Sequence

from nvcc_plugin.inspection.tools import CHECK_OPTIONS, OFFER_CPU_PROFILE, OFFER_TIMING
from nvcc_plugin.vocabulary import terms, worded

_KNOWN_FAILURES = {
    "ERR_NVGPUCTRPERM": (
        "this account may not read the GPU's performance counters (ERR_NVGPUCTRPERM).",
        "Kaggle and many shared machines forbid it. An administrator can allow it with the "
        "driver option NVreg_RestrictProfilingToAdminUsers=0, or in a container with "
        "--cap-add=SYS_ADMIN: see https://developer.nvidia.com/ERR_NVGPUCTRPERM.",
    ),
    "failed to connect to the CUDA driver": (
        "it found no NVIDIA driver, so this machine probably has no GPU.",
        "Check with $info. On Colab, choose Runtime > Change runtime type > a GPU.",
    ),
    "driver resource was unavailable": (
        "a driver resource was unavailable: something else holds the performance counters.",
        "Wait for the other profiler, or pause the monitoring with `dcgmi profile --pause`.",
    ),
    "Windows Subsystem for Linux": (
        "it does not support this GPU under this version of WSL.",
        "That needs Windows 11, WSL 2, a recent driver and Nsight Compute, and access to the "
        "performance counters, which the NVIDIA Control Panel in Windows grants.",
    ),
    "LibraryNotLoaded": (
        "the driver's profiling library could not be loaded.",
        "Either this ncu is newer than the driver, so install the Nsight Compute of the CUDA "
        "version that nvidia-smi shows, or a container or sandbox lacks that part of the driver.",
    ),
    r"not supported on (the )?(device|NVIDIA Crypto)": (
        "this version of ncu does not support this GPU.",
        "A GPU older than Volta needs Nsight Compute 2019; a very new one, the newest release. "
        "`-l nsys` may work.",
    ),
    "driver is not compatible|insufficient driver version": (
        "the NVIDIA driver is too old for this version of ncu.",
        "Update the driver, or install the Nsight Compute of the CUDA version that nvidia-smi "
        "shows.",
    ),
    "Failed to find metric|did not match any": (
        "it does not know a metric or section that $profiler_args asks for.",
        'List them with $profiler_args "--query-metrics" or "--list-sections".',
    ),
    "Use --help for further details": (
        "it refused its options.",
        CHECK_OPTIONS,
    ),
}
_PROGRAM_FAILED = re.compile("application returned an error code|No kernels were profiled")


def complaints(log: str) -> list[str]:
    """ncu's own errors and warnings, less those that only echo the program's failure."""
    return [f"ncu: {line}" for line in _lines(log, "ERROR|WARNING")]


def explain(log: str) -> str | None:
    """Why there is no report, or None if ncu itself did not fail."""
    said = "\n".join(complaints(log))
    if "LaunchFailed" in said:
        kernels = re.findall(r'^==PROF== Profiling "(.*?)"', log, re.MULTILINE)
        subject = f"Kernel `{kernels[-1]}`" if kernels else "A kernel"
        cure = worded("Run it with $sanitize to find the line.")
        return f"{subject} probably faulted while ncu was profiling it. {cure}\n{said}"
    for pattern, (cause, cure) in _KNOWN_FAILURES.items():
        if re.search(pattern, said, re.IGNORECASE):
            return _failure(f"ncu could not profile: {worded(cause)}\n{said}\n{worded(cure)}")
    if _lines(log, "ERROR"):
        return _failure(f"ncu could not profile.\n{said}")
    return None


def nothing_profiled(launched: Sequence[str], filtered: bool) -> str:
    if filtered:
        cause = f"no launch matched the filters in {terms().profiler_args}. Loosen or drop them."
    elif launched:
        cause = "it did not see the launches. Check that it is as new as the CUDA toolkit."
    else:
        cause = "the program launched none. Check that main reaches a kernel<<<...>>>(...) call."
    names = f"\nThe program launched: {', '.join(launched)}." if launched else ""
    return f"ncu profiled no kernels: {cause}{names}\n{worded(OFFER_TIMING)}"


def _failure(text: str) -> str:
    return f"{text}\n{worded(OFFER_TIMING)}\n{worded(OFFER_CPU_PROFILE)}"


def _lines(log: str, levels: str) -> list[str]:
    lines = re.findall(rf"==(?:{levels})== +(\S.*?)\s*$", log, re.MULTILINE)
    return [line for line in dict.fromkeys(lines) if not _PROGRAM_FAILED.search(line)][:8]
