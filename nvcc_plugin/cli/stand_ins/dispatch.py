"""What every stand-in does first."""

import os
from collections.abc import Callable, Sequence
from importlib import import_module

from nvcc_plugin.cli.stand_ins.folder import EXPLAINER, HOST_LINKER, LINKER
from nvcc_plugin.cli.terminal import Terminal, exit_status
from nvcc_plugin.errors import MissingToolError
from nvcc_plugin.running.task import task
from nvcc_plugin.toolchain.search import CALLING_VARIABLE, path_without_stand_ins
from nvcc_plugin.vocabulary import Vocabulary

_SHELL = Vocabulary(
    header_folders="the source's folder, those given with -I",
    on_cpu="NVCC_PLUGIN_TARGET=cpu",
    sanitize="compute-sanitizer",
    sanitize_on_cpu="NVCC_PLUGIN_TARGET=cpu compute-sanitizer",
    timeit="nvprof",
    profile="ncu",
    plain="NVCC_PLUGIN_PLAIN=1",
    result="`nvcc-plugin run --json`",
    older_host_compiler="-ccbin g++-12",
    add_main="Add int main() { ... }, name the file that has it too, or compile only, with -c.",
    add_definition="If it is in another file, name that file or its object too",
)

_MODULES = {
    "nvcc": "nvcc",
    LINKER: "nvcc",
    "nvprof": "timers",
    "nsys": "timers",
    "compute-sanitizer": "checkers",
    "cuda-memcheck": "checkers",
    "ncu": "checkers",
    "cuda-gdb": "debugger",
    "nvidia-smi": "nvidia_smi",
    HOST_LINKER: "host_link",
    EXPLAINER: "explainer",
}


def main(tool: str, *words: str) -> int:
    def work() -> int:
        if os.environ.get(CALLING_VARIABLE) == tool:
            raise MissingToolError("this is nvcc-plugin's stand-in, and not NVIDIA's own tool.")
        # A wrapper script may call whichever nvcc is first on PATH.
        if _MODULES[tool] in ("nvcc", "host_link"):
            os.environ["PATH"] = path_without_stand_ins()
        module = import_module(f"{__package__}.{_MODULES[tool]}")
        stand_in: Callable[[str, Sequence[str], Terminal], int] = module.main
        terminal = Terminal()
        with task(terminal, _SHELL):
            return stand_in(tool, words, terminal)

    return exit_status(work, f"{tool}: ")
