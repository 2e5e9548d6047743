"""What `--module` and `load` give: kernels and host functions by name."""

import inspect
import re
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any, NoReturn

from nvcc_plugin.console import Console
from nvcc_plugin.errors import UsageError
from nvcc_plugin.kernels.arguments import layouts
from nvcc_plugin.kernels.calls import shape_of
from nvcc_plugin.kernels.declarations import Declared, pytorchs_headers
from nvcc_plugin.kernels.extensions.extension import Extension
from nvcc_plugin.kernels.extensions.functions import TensorFunction, overloads_of
from nvcc_plugin.kernels.extensions.recipe import ExtensionRecipe
from nvcc_plugin.kernels.extensions.unsupported import UnsupportedError, naming_what_is_unsupported
from nvcc_plugin.kernels.failures import (
    ArgumentTypeError,
    ArgumentValueError,
    NoSuchAttributeError,
    NoSuchKeyError,
    checked_timeout,
)
from nvcc_plugin.kernels.images import BuiltFunction, Recipe
from nvcc_plugin.kernels.launch import Launch, python_signature
from nvcc_plugin.kernels.loaded import Loaded
from nvcc_plugin.kernels.variables import Variables
from nvcc_plugin.options import BuildOptions
from nvcc_plugin.source.selection import Sources
from nvcc_plugin.toolchain.gpus import how_to_get_a_gpu

_NEEDS_SHAPE = "A kernel needs its grid and block first:"
_INSTANCE = re.compile(r"\s*([\w:]+)\s*<([^;{}#\"\\\n]*)>\s*")


class Kernel:
    """`kernel[grid, block]` or `kernel[grid, block, shared_bytes]` is a launch, to be called."""

    def __init__(self, loaded: Loaded, overloads: list[BuiltFunction]) -> None:
        self._loaded, self._overloads = loaded, overloads

    @property
    def overloads(self) -> list["Kernel"]:
        """One for each kernel of this name, in the source's order."""
        return [Kernel(self._loaded, [each]) for each in self._overloads]

    def __getitem__(self, configuration: Any) -> Launch:
        return Launch(self._loaded, self._overloads, shape_of(configuration))

    def __call__(self, *_arguments: object, **_named: object) -> NoReturn:
        name = self._overloads[0].declared.name
        raise ArgumentTypeError(f"{_NEEDS_SHAPE} {name}[blocks, threads](…).")

    def __getattr__(self, method: str) -> NoReturn:
        if method not in ("time", "profile", "trace", "sanitize"):
            raise AttributeError(method)
        name = self._overloads[0].declared.name
        raise NoSuchAttributeError(f"{_NEEDS_SHAPE} {name}[blocks, threads].{method}(…).")

    @property
    def __signature__(self) -> inspect.Signature:
        return python_signature(self._overloads[0].parameter_names)

    def __repr__(self) -> str:
        return "\n".join(f"__global__ void {each}" for each in self._overloads)


class Template:
    """A kernel template. The module gives an instance by its whole name: `m["scale<float>"]`."""

    def __init__(self, declared: Declared) -> None:
        self._declared = declared

    def __getitem__(self, _configuration: object) -> NoReturn:
        self()

    def __call__(self, *_arguments: object, **_named: object) -> NoReturn:
        raise ArgumentTypeError(
            f'This is a template. Name an instance, as in module["{self._declared.name}<…>"], '
            f"with a value for each of <{self._declared.template_parameters}>."
        )

    def __repr__(self) -> str:
        return f"__global__ void {self._declared}"


class Module:
    """Kernels and `extern "C"` host functions, as attributes or by name.

    m.scale[blocks, 256](x, y, 2.0, n=len(x))
    m["product<float, 16>"][(8, 8), (16, 16)](a, b, c, 128)
    m.solve(x, y, len(x))
    m.variables["taps"] = weights
    """

    __slots__ = ("__weakref__", "_extension", "_loaded")

    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded
        self._extension = Extension(loaded) if isinstance(loaded.recipe, ExtensionRecipe) else None

    @property
    def variables(self) -> Variables:
        return Variables(self._loaded)

    @property
    def dtypes(self) -> dict[str, Any]:
        """The NumPy dtype of each struct that a function, a built instance or a variable uses."""
        types = (
            each
            for image in self._loaded.images
            for entry in image.types.values()
            for each in entry
        )
        return {name: layouts.dtype_of(each) for name, each in layouts.structs_in(types).items()}

    @property
    def wait(self) -> bool:
        """If false, a launch whose arrays are all on a GPU only enqueues its kernel."""
        return self._loaded.waits

    @wait.setter
    def wait(self, value: bool) -> None:
        self._loaded.waits = bool(value)

    @property
    def timeout(self) -> float | None:
        """Seconds after which a call on the CPU target is ended, and raises."""
        return self._loaded.timeout

    @timeout.setter
    def timeout(self, value: float | None) -> None:
        if value is not None and not self._loaded.is_on_cpu:
            raise ArgumentValueError(
                "On a GPU a call runs in this process, which cannot end a kernel. Use "
                "compare(…, timeout=) or run(…, timeout=), which make a process of their own."
            )
        self._loaded.timeout = checked_timeout(value)

    def __getitem__(self, name: str) -> Any:
        loaded = self._loaded
        if not isinstance(name, str):
            example = next(iter(self))
            raise ArgumentTypeError(
                f'A module takes a name in brackets, as in module["{example}"]. A grid and a '
                "block come after a kernel's name."
            )
        if overloads := loaded.functions.get(name):
            is_kernel = overloads[0].declared.kind == "kernel"
            return Kernel(loaded, overloads) if is_kernel else Launch(loaded, overloads, None)
        if self._extension and name in (each.name for each in loaded.recipe.of_kind("of tensors")):
            bound = [each for each in overloads_of(self._extension)[name] if each.can_be_called]
            if not bound:
                raise UnsupportedError(f"a type that `{name}` takes or returns")
            return TensorFunction(self._extension, bound)
        instance = _INSTANCE.fullmatch(name)
        base = instance[1] if instance else name
        known = [*self._callable(), *loaded.recipe.of_kind("variable", "hidden")]
        found = [each for each in known if each.name == base] or [
            each for each in self._callable() if each.name.endswith(f"::{base}")
        ]
        templates = [each for each in found if each.kind == "template"]
        if len({each.name for each in found}) == 1 and found[0].kind not in ("variable", "hidden"):
            if instance and templates:
                return Kernel(loaded, loaded.instances(templates, instance[2]))
            if not instance:
                return Template(templates[0]) if templates else self[found[0].name]
        raise NoSuchKeyError(self._absence(name, found))

    def __setattr__(self, name: str, value: object) -> None:
        if name not in ("_extension", "_loaded", "timeout", "wait"):
            cure = f"For a variable: .variables['{name}'] = …"
            raise NoSuchAttributeError(f"Only .wait and .timeout can be set. {cure}")
        super().__setattr__(name, value)

    def __getattr__(self, name: str) -> Any:
        if name in ("_extension", "_loaded") or name.startswith("__"):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError as error:
            raise NoSuchAttributeError(*error.args) from None

    def __dir__(self) -> list[str]:
        names = (each.name.rpartition("::")[2] for each in self._callable())
        return sorted({*names, "dtypes", "timeout", "variables", "wait"})

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(each.name for each in self._callable()))

    def __repr__(self) -> str:
        lines = [
            f"{'kernel' if each.kind in ('kernel', 'template') else 'host'} {each}"
            for each in self._callable()
        ]
        lines += [
            f"variable {each}" for each in repr(self.variables).splitlines() if self.variables
        ]
        place = "the CPU target" if self._loaded.is_on_cpu else "the GPU"
        return "\n  ".join([f"a CUDA module on {place}:", *lines])

    def _ipython_key_completions_(self) -> list[str]:
        return [each.name + "<" * (each.kind == "template") for each in self._callable()]

    def _callable(self) -> tuple[Declared, ...]:
        return self._loaded.recipe.of_kind("kernel", "template", "function", "of tensors")

    def _absence(self, name: str, found: list[Declared]) -> str:
        if len(names := dict.fromkeys(each.name for each in found)) > 1:
            return f"{name} could be {' or '.join(names)}. Give the whole name in brackets."
        if found and found[0].kind == "variable":
            return f"{name} is a variable. It is in .variables['{found[0].name}']."
        if found and found[0].kind == "hidden":
            return f'Python can call {name} only if it is __global__, or extern "C" on the host.'
        return f"The module has no {name}. It has: {', '.join(self)}."


def build_module(
    sources: Sources, options: BuildOptions, console: Console, *, no_checks: bool
) -> Module:
    recipe = Recipe.of(sources, options, console)
    uses_pytorch = pytorchs_headers(recipe.project)
    recipe = ExtensionRecipe.after(recipe) if uses_pytorch else recipe
    with naming_what_is_unsupported() if uses_pytorch else nullcontext():
        module = Module(Loaded(recipe, console, no_checks=no_checks))
    if not list(module):
        raise UsageError(
            'Python could call nothing here. Define a __global__ kernel, or an extern "C" '
            "host function."
        )
    if recipe.target.is_fallback:
        notice = f"No NVIDIA GPU found, so these kernels run on the CPU. {how_to_get_a_gpu()}"
        console.say(notice.strip())
    return module
