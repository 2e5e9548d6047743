"""The likely cause of a CUDA error or a signal, and its cure, in the same words on both targets."""

import math
import os
import re
import signal
from collections.abc import Sequence
from string import Template

from nvcc_plugin.diagnosis.subject import Platform
from nvcc_plugin.program.events import Fault, HeapFull
from nvcc_plugin.toolchain.nvcc import mismatch
from nvcc_plugin.vocabulary import terms, worded

_OUT_OF_MEMORY, _INVALID_DEVICE = 2, 101
_NO_USABLE_DRIVER = (3, 34, 35, 100, 802, 803, 804)
_ASK_SANITIZER = "Run it with $sanitize to find the line."
_BAD_ARCHITECTURE = "Drop any architecture flag, so that code for this GPU is chosen."

_PREFETCH_UNDER_WSL = (
    "under WSL 2, cudaMemPrefetchAsync and cudaMemAdvise cannot name the GPU. They are only hints, "
    "so leave them out. From any other call, this means that there is no GPU with that number."
)
_MANAGED_UNDER_WSL = (
    "Under WSL 2, touching managed memory after a launch does this too, until the host has waited: "
    "call cudaDeviceSynchronize() first."
)

_FILE_CALL = re.compile(
    r"\b(f(?:scanf|printf|read|write|gets|getc|puts|putc|close|seek|tell|eof)|getc|putc|rewind)\s*\("
)

_CAUSES = {
    _OUT_OF_MEMORY: "the GPU is out of memory. Allocate less, or end other programs that "
    "`nvidia-smi` lists.",
    46: "the GPU is busy or reserved. `nvidia-smi` shows who has it.",
    _INVALID_DEVICE: "there is no GPU with that number. Devices count from 0.",
    209: f"the program holds no code for this GPU. {_BAD_ARCHITECTURE}",
    222: f"the toolkit is newer than the driver, which cannot compile its PTX. {_BAD_ARCHITECTURE}",
    701: "the block needs more registers than the GPU has. Use fewer threads in a block.",
    720: "all blocks of a cooperative launch must fit on the GPU at once. Use fewer blocks.",
}
_FAULT_CAUSES = {
    700: "It used an address that it may not: an index out of bounds, or a host or freed pointer. "
    + _ASK_SANITIZER,
    702: "It ran past the time limit of a GPU that also drives a display. Split up the work.",
    710: "One of its assert conditions was false.",
    714: "Its call stack overflowed. Recurse less deeply, or raise cudaLimitStackSize.",
    716: f"It used a pointer that is not aligned for its type. {_ASK_SANITIZER}",
}
_SIGNAL_CAUSES = {
    signal.SIGSEGV: "Host code used a bad pointer. Common causes are reading cudaMalloc memory "
    "without cudaMemcpy, an index out of bounds, and a local array too large for the stack.",
    signal.SIGBUS: "Host code used a bad pointer, or the disk is full.",
    signal.SIGABRT: "It called abort(), as a failed assert or an uncaught exception does.",
    signal.SIGFPE: "It probably divided an integer by zero.",
    signal.SIGILL: "A function that should return a value may have ended without one.",
    signal.SIGKILL: "The system probably ran out of memory.",
}


def error_cause(code: int, platform: Platform) -> str | None:
    """Completes a sentence after a colon."""
    if code == _OUT_OF_MEMORY and platform.is_simulated:
        return "there is not that much memory. Allocate less."
    if code == _INVALID_DEVICE and _is_gpu_under_wsl(platform):
        return _PREFETCH_UNDER_WSL
    if code not in _NO_USABLE_DRIVER:
        return _CAUSES.get(code)
    machine = platform.machine
    if machine and machine.problem:
        return f"the GPU cannot be used, as {machine.problem}."
    if machine and platform.nvcc and (reason := mismatch(platform.nvcc, machine)):
        return reason
    if machine and machine.gpus:
        return worded("the driver is too old for this toolkit, or did not start. See $info.")
    return (
        "there is no GPU here, or no NVIDIA driver. "
        f"Move to a machine with one, or run on the CPU with {terms().on_cpu}."
    )


def shape_cause(kernel: str, grid: Sequence[int], block: Sequence[int]) -> str | None:
    """What is wrong with a launch's own numbers. These limits hold on every GPU."""
    if (threads := math.prod(block)) > 1024:
        name = kernel.partition("(")[0]
        cure = f"Use more blocks: {Template(terms().launch_example).substitute(kernel=name)}"
        if block[1] > 1:
            cure = worded("Use more blocks of a smaller size, such as $square_block.")
        return f"a block may have at most 1024 threads, and this one asks for {threads}.\n{cure}"
    if 0 in grid or 0 in block:
        return (
            f"its {'grid' if 0 in grid else 'block'} has a size of 0.\n"
            f"Integer division rounds down, so round up: {terms().rounding_up}."
        )
    if block[2] > 64:
        return f"a block may have at most 64 threads along z, and this one asks for {block[2]}."
    if grid[0] >= 2**31:
        return (
            f"a grid may have at most 2147483647 blocks along x, and this one asks for {grid[0]}."
        )
    if max(grid[1:]) > 65535:
        return f"a grid may have at most 65535 blocks along y and z, and this one is {tuple(grid)}."
    return None


def shared_memory_cause(code: int, shared_bytes: int) -> str | None:
    if shared_bytes > 48 * 1024 and code in (1, 9):
        return (
            f"it asks for {shared_bytes} bytes of dynamic shared memory, and a block gets "
            "49152 unless cudaFuncSetAttribute raises that. Use less."
        )
    return None


def fault_cause(event: Fault) -> str:
    if detail := event.get("detail"):
        return detail.replace("--sanitize", terms().sanitize)
    return worded(_FAULT_CAUSES.get(event["code"], _ASK_SANITIZER))


def is_null_access(event: Fault) -> bool:
    return "null pointer" in event.get("detail", "")


def heap_cause(event: HeapFull) -> str:
    return (
        f"The device heap's {event['limit']:,} bytes ran out, so malloc or new in a kernel "
        "returned null. Free what is no longer needed, or raise the limit before the first launch "
        "with cudaDeviceSetLimit(cudaLimitMallocHeapSize, bytes)."
    )


def signal_cause(number: int, platform: Platform) -> str:
    cause = next((cause for each, cause in _SIGNAL_CAUSES.items() if each == number), "")
    if number in (signal.SIGSEGV, signal.SIGBUS) and _is_gpu_under_wsl(platform):
        return f"{cause} {_MANAGED_UNDER_WSL}"
    return cause


def _is_gpu_under_wsl(platform: Platform) -> bool:
    return not platform.is_simulated and "microsoft" in os.uname().release.lower()


def null_pointer_cause(source_line: str) -> str:
    if call := _FILE_CALL.search(source_line):
        return worded(
            "It gave $call a null pointer, which is what fopen returns for a file that it cannot "
            "open. Check that result, and the file's name: the program runs in $folder.",
            call=call[1],
        )
    return "Host code followed a null pointer. Was it set, and did the call that made it succeed?"
