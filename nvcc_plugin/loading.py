"""Loading CUDA kernels as Python functions, with no IPython."""

import os
import sys
from typing import Literal

from nvcc_plugin.api import PYTHON, FileName, Words, working_folder
from nvcc_plugin.common.helper import from_values
from nvcc_plugin.console import Console
from nvcc_plugin.errors import UsageError
from nvcc_plugin.kernels.failures import warn
from nvcc_plugin.kernels.module import Module, build_module
from nvcc_plugin.options import BuildOptions, from_environment
from nvcc_plugin.running.standalone import select
from nvcc_plugin.running.task import task


def load(
    *files: FileName,
    source: str | None = None,
    cwd: FileName | None = None,
    target: Literal["auto", "gpu", "cpu"] | None = None,
    compiler_args: Words = (),
    arch: str | None = None,
    no_checks: bool = False,
    force: bool = False,
    plain: bool | None = None,
) -> Module:
    """Build kernels, and give them as a module that Python can call.

    The compiler's warnings come as a `CudaWarning`.

    Args:
        files: Source files, or patterns such as "lab/*.cu". They are compiled as one.
        source: The text of one more source file.
        cwd: The folder to build and run in, if not the working folder.
        target: Where to run. Otherwise $NVCC_PLUGIN_TARGET, or the GPU if there is one.
        compiler_args: Flags for the compiler, in nvcc's spelling on both targets.
        arch: The architecture to build for, such as "sm_80", if not the GPU's.
        no_checks: On the CPU target, leave out the checks that every call otherwise gets.
        force: Build again, whatever the cache holds.
        plain: Let nvcc run its own steps, and add no header. Otherwise $NVCC_PLUGIN_PLAIN decides.

    Raises:
        CudaError: If the build fails.
    """
    if not isinstance(source, str | None):
        raise UsageError("source takes a str.")
    try:
        given = {"compiler_args": compiler_args, "arch": arch, "force": force, "plain": plain}
        options = from_values({"target": target, **given}, otherwise=from_environment())
        folder, names = working_folder(cwd), [os.fsdecode(file) for file in files]
    except (TypeError, ValueError) as error:
        raise UsageError(str(error)) from None
    if any("__global__" in name for name in names):
        raise UsageError("This is source text, where a file's name belongs. Pass it as source=.")
    prepare_any_notebook()
    build, console = options.part(BuildOptions), Console()
    with task(console, PYTHON):
        sources = select(folder, names, source, None, build)
        module = build_module(sources, build, console, no_checks=no_checks)
    for notice in console.notices:
        warn(notice)
    return module


def prepare_any_notebook(*, with_head_start: bool = False) -> None:
    """It may not have loaded the extension. As after a magic, warnings become reports."""
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        from nvcc_plugin.notebook import between_cells, call_warnings

        call_warnings.install(shell)
        if with_head_start:
            between_cells.install(shell)
