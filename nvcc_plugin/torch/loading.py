"""`load_inline` and `load`, with the arguments of PyTorch's."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from nvcc_plugin.api import PYTHON, FileName
from nvcc_plugin.build.flags import Flags
from nvcc_plugin.build.nameless import file_with
from nvcc_plugin.common.helper import from_values
from nvcc_plugin.console import Console
from nvcc_plugin.errors import UsageError
from nvcc_plugin.kernels.extensions import operators
from nvcc_plugin.kernels.extensions.extension import Extension
from nvcc_plugin.kernels.extensions.functions import TensorFunction, overloads_of
from nvcc_plugin.kernels.extensions.recipe import ExtensionRecipe
from nvcc_plugin.kernels.extensions.unsupported import UnsupportedError, naming_what_is_unsupported
from nvcc_plugin.kernels.extensions.wire import pytorch
from nvcc_plugin.kernels.failures import warn
from nvcc_plugin.kernels.images import Recipe
from nvcc_plugin.kernels.loaded import Loaded
from nvcc_plugin.loading import prepare_any_notebook
from nvcc_plugin.options import BuildOptions, from_environment
from nvcc_plugin.running.task import task
from nvcc_plugin.source.project import HEADER_SUFFIXES
from nvcc_plugin.source.selection import Sources
from nvcc_plugin.targets.placement import wants_a_gpu
from nvcc_plugin.torch import flags

PYTORCHS_OWN: dict[str, Callable[..., Any]] = {}
"""By name, while ours are in their place."""

Texts = str | Sequence[str] | None

_WITHOUT_EFFECT = (
    *("build_directory", "with_cuda", "keep_intermediates", "use_pch"),
    *("with_pytorch_error_handling", "extra_sycl_cflags", "verbose"),
)


def load_inline(
    name: str,
    cpp_sources: Texts,
    cuda_sources: Texts = None,
    functions: Texts | Mapping[str, str] = None,
    **options: Any,
) -> Any:
    """Build an extension from text, as `torch.utils.cpp_extension.load_inline` does.

    Each function also has `.time`, `.profile`, `.trace` and `.sanitize`.
    """

    def files() -> list[Path]:
        wraps = options.get("with_pytorch_error_handling", True)
        host = f"{_joined(cpp_sources)}\n{_bindings(functions, wraps=wraps)}"
        cuda = _joined(cuda_sources)
        texts = {"main.cpp": host, "cuda.cu": cuda}
        return [file_with(text.encode(errors="replace"), n) for n, text in texts.items() if text]

    given = {"cpp_sources": cpp_sources, "cuda_sources": cuda_sources, "functions": functions}
    return _load("load_inline", name, given, options, files)


def load(name: str, sources: FileName | Sequence[FileName], **options: Any) -> Any:
    """Build an extension from files, as `torch.utils.cpp_extension.load` does.

    Each function also has `.time`, `.profile`, `.trace` and `.sanitize`.
    """

    def files() -> list[Path]:
        names = [sources] if isinstance(sources, str | os.PathLike) else sources
        paths = [Path(os.fsdecode(each)).absolute() for each in names]
        if absent := [each for each in paths if not each.is_file()]:
            raise UsageError(f"There is no file {absent[0]}.")
        return [each for each in paths if each.suffix not in HEADER_SUFFIXES]

    return _load("load", name, {"sources": sources}, options, files)


def _load(
    which: str,
    name: str,
    given: Mapping[str, object],
    options: Mapping[str, Any],
    files: Callable[[], list[Path]],
) -> Any:
    prepare_any_notebook(with_head_start=True)
    console = Console()
    try:
        with task(console, PYTHON):
            try:
                sources = files()
                device_flags, host_flags = flags.translated(name, options)
            except (TypeError, ValueError, AttributeError) as error:
                raise UsageError(f"{which}: an argument cannot be used: {error}") from None
            known = (*_WITHOUT_EFFECT, *flags.KEYWORDS, "is_python_module", "no_implicit_headers")
            if unknown := [key for key, value in options.items() if value and key not in known]:
                raise UnsupportedError(f"the argument `{unknown[0]}`")
            if not any(each.suffix == ".cu" for each in sources):
                raise _NoCudaError
            with naming_what_is_unsupported():
                implies = which == "load_inline" and not options.get("no_implicit_headers")
                recipe = _recipe(sources, device_flags, console)
                recipe = ExtensionRecipe.after(recipe, Flags.parse(host_flags), implies=implies)
                extension = Extension(Loaded(recipe, console, no_checks=False))
        for notice in console.notices:
            warn(notice)
        module = _module(name, extension)
    except UnsupportedError as error:
        if not pytorch().cuda.is_available():
            raise
        reason = f"nvcc-plugin's PyTorch headers lack {error.feature}"
    except _NoCudaError:
        reason = "it has no CUDA source"
    else:
        return module if options.get("is_python_module", True) else None
    print(f"Note: PyTorch's own {which} builds `{name}`, which takes longer, as {reason}.")
    own = PYTORCHS_OWN.get(which) or getattr(import_module("torch.utils.cpp_extension"), which)
    return own(name=name, **given, **options)


class _NoCudaError(Exception):
    """PyTorch can build such an extension on any machine, and its tensors are the host's."""


def _recipe(files: Sequence[Path], device_flags: Sequence[str], console: Console) -> Recipe:
    try:
        options = from_values({"compiler_args": device_flags}, otherwise=from_environment())
    except ValueError as error:
        raise UsageError(str(error)) from None
    build = options.part(BuildOptions)
    if build.target == "auto" and not pytorch().cuda.is_available() and wants_a_gpu(build):
        build = replace(build, target="cpu")  # This PyTorch has no CUDA, so no tensor is on a GPU.
    return Recipe.of(Sources(Path.cwd(), tuple(files)), build, console)


def _module(name: str, extension: Extension) -> ModuleType:
    module = ModuleType(name)

    def define() -> None:
        for function, overloads in overloads_of(extension).items():
            if not all(each.can_be_called for each in overloads):
                raise UnsupportedError(f"a type that `{function}` takes or returns")
            setattr(module, function, TensorFunction(extension, overloads))
        operators.register(extension)

    def on_first_use(attribute: str) -> object:
        if not attribute.startswith("_"):
            define()
        if attribute not in vars(module):
            raise AttributeError(f"module {name!r} has no attribute {attribute!r}")
        return vars(module)[attribute]

    if extension.loaded.is_on_cpu or pytorch().cuda.is_available():
        define()
    else:  # It was built for a GPU that is not here, so its code cannot say what it defines.
        vars(module)["__getattr__"] = on_first_use
    return module


def _joined(texts: Texts) -> str:
    return texts if isinstance(texts, str) else "\n".join(texts or ())


def _bindings(functions: Texts | Mapping[str, str], *, wraps: bool) -> str:
    if functions is None:
        return ""
    names = dict.fromkeys([functions] if isinstance(functions, str) else functions)
    docs = functions if isinstance(functions, Mapping) else {}
    if wrong := [each for each in names if not re.fullmatch(r"[\w:]+", each)]:
        raise UsageError(f"functions takes the names of C++ functions, not {wrong[0]!r}.")
    wrap = "torch::wrap_pybind_function" if wraps else ""
    lines = (f'm.def("{each}", {wrap}({each}), R"doc({docs.get(each, "")})doc");' for each in names)
    return "\n".join(["PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {", *lines, "}\n"])
