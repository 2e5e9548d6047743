"""Looks at this machine and at the cache, and sums them up as plain text."""

import re
import textwrap
from collections.abc import Iterator

from nvcc_plugin.cache import eviction
from nvcc_plugin.display.quantities import file_size
from nvcc_plugin.errors import CudaError
from nvcc_plugin.inspection.tools import PURPOSES_AND_CURES, locate
from nvcc_plugin.options import BuildOptions
from nvcc_plugin.targets.placement import choose_target, wants_a_gpu
from nvcc_plugin.toolchain.architecture import choose_codes
from nvcc_plugin.toolchain.gpus import Machine, how_to_get_a_gpu, probe_machine
from nvcc_plugin.toolchain.host import find_host_compiler
from nvcc_plugin.toolchain.nvcc import Nvcc, find_nvcc, install_hint, mismatch
from nvcc_plugin.vocabulary import terms, worded

_WITHOUT_A_GPU = {"ncu": "$profile", "nsys": "$profile", "compute-sanitizer": "$sanitize"}
_COLUMNS = 88
_COMMAND = re.compile(r"(`(?:conda|pip|apt) install [^`]*`|%?pip install .*)")


def cache_summary() -> str:
    usage = eviction.usage()
    return (
        f"{usage.folder}: {file_size(usage.bytes)} in {usage.entries} entries "
        f"(limit {file_size(eviction.LIMIT_BYTES)})"
    )


def machine_summary(options: BuildOptions) -> str:
    machine = probe_machine(options.launcher, again=True)
    rows = [
        (f"{terms().programs} run on", _placement(options)),
        *_hardware(machine, options),
        *_tools(machine, is_for_a_gpu=wants_a_gpu(options)),
    ]
    rows.append(("Cache", cache_summary()))
    width = max(len(label) for label, _ in rows) + 2
    return "\n".join(
        f"{label:<{width}}" + f"\n{'':<{width}}".join(_lines(text, _COLUMNS - width))
        for label, text in rows
    )


def _lines(text: str, width: int) -> Iterator[str]:
    """A command gets a line of its own, so that it is not broken and can be copied."""
    for index, part in enumerate(_COMMAND.split(text)):
        if index % 2:
            yield f"  {part.strip('`')}"
        else:
            for line in part.lstrip(",. ").splitlines():
                yield from textwrap.wrap(
                    line, width, break_long_words=False, break_on_hyphens=False
                )


def _placement(options: BuildOptions) -> str:
    try:
        target = choose_target(options)
    except CudaError as error:
        return f"nothing yet. {error}"
    is_simulated, machine, nvcc = target.platform
    if not is_simulated and machine and not machine.gpus:
        return worded("nothing: the target is gpu, and no GPU can be used. Try $on_cpu.")
    text = f"the {target.name.upper()} (target {options.target})"
    if nvcc:
        codes = options.arch or ", ".join(choose_codes(machine.gpus if machine else (), nvcc))
        text += f", {'checked by nvcc' if is_simulated else 'built'} for {codes}"
    return text


def _hardware(machine: Machine, options: BuildOptions) -> Iterator[tuple[str, str]]:
    for gpu in machine.gpus:
        yield "GPU", f"{gpu.name}, sm_{gpu.capability}, {gpu.memory_bytes / 2**30:.0f} GiB"
    if machine.problem:
        yield "GPU", f"present but not usable: {machine.problem}"
    elif not machine.gpus:
        cure = how_to_get_a_gpu() or "Colab and Kaggle lend one; on a cluster, use --launcher."
        yield "GPU", f"none found. {'Ask the launcher for one.' if options.launcher else cure}"
    if machine.driver:
        yield "Driver", "supports CUDA {}.{}".format(*machine.driver)
    else:
        yield "Driver", "none found. Only a GPU needs it: https://www.nvidia.com/drivers"


def _tools(machine: Machine, *, is_for_a_gpu: bool) -> Iterator[tuple[str, str]]:
    try:
        nvcc = find_nvcc(machine)
        absent = f"not found{'' if is_for_a_gpu else ', and the CPU needs none'}. {install_hint()}"
        yield "nvcc", f"{nvcc.version}, {nvcc.path}" if nvcc else absent
        if nvcc and machine.driver and not mismatch(nvcc, machine):
            yield from _newer_than_driver(nvcc, machine.driver)
    except CudaError as error:
        yield "nvcc", str(error)
    try:
        host = find_host_compiler()
        yield "Host compiler", f"{'Clang' if host.is_clang else 'GCC'} {host.version}, {host.path}"
    except CudaError as error:
        yield "Host compiler", str(error)
    for name, (purpose, cure) in PURPOSES_AND_CURES.items():
        if path := locate(name):
            yield name, str(path)
        elif not is_for_a_gpu and name in _WITHOUT_A_GPU:
            yield name, worded(f"not found. On the CPU, {_WITHOUT_A_GPU[name]} works without it.")
        else:
            yield name, f"not found; needed to {purpose}.\n{worded(cure).splitlines()[0]}"


def _newer_than_driver(nvcc: Nvcc, driver: tuple[int, int]) -> Iterator[tuple[str, str]]:
    if nvcc.major == driver[0] and nvcc.minor > driver[1]:
        why = f"any CUDA {nvcc.major} driver runs the machine code that is built for its GPU"
        yield "", f"It is newer than the driver, and that works: {why}."
