"""docs/api.md has a section for each public name, which names its parameters and attributes."""

import dataclasses
import enum
import inspect
import pkgutil
import re
from importlib import import_module

import pytest
from support.tools import REPOSITORY

import nvcc_plugin
import nvcc_plugin.results
import nvcc_plugin.torch
from nvcc_plugin.kernels.launch import Launch
from nvcc_plugin.kernels.module import Kernel
from nvcc_plugin.kernels.shown import Comparison, LaunchTime

NEVER_RETURNED = {"KernelDetail", "Step", "Total"}
FOR_OUR_OWN_USE = {
    "CudaError": {"shown_width"},
    "CudaWarning": {"as_report"},
    "KernelProfile": {"cost"},
    "Place": {"at", "surroundings"},
    "RunResult": {"of_failure"},
    "Comparison": {"of"},
    "LaunchTime": {"of"},
    "Advice": {"describes"},
    "LineProfile": {"describes"},
    "Metric": {"describes"},
}


def result_classes():
    for each in pkgutil.iter_modules(nvcc_plugin.results.__path__, "nvcc_plugin.results."):
        for name, value in inspect.getmembers(import_module(each.name), inspect.isclass):
            if value.__module__ == each.name and name not in NEVER_RETURNED:
                yield value


PUBLIC = {
    **{name: getattr(nvcc_plugin, name) for name in nvcc_plugin.__all__},
    **{f"torch.{name}": getattr(nvcc_plugin.torch, name) for name in nvcc_plugin.torch.__all__},
    **{each.__name__: each for each in (Kernel, Launch, LaunchTime, Comparison, *result_classes())},
}


def sections():
    """Each name in a heading, with the text below it."""
    page = (REPOSITORY / "docs/api.md").read_text()
    for heading, text in re.findall(r"(?ms)^##+ (.*?)\n(.*?)(?=^##|\Z)", page):
        for name in re.findall(r"`(.*?)`", heading):
            yield name, re.sub(r"(?s)```.*?```", "", text)


def parts_of(value):
    """A function's parameters, or a class's attributes and its methods' parameters."""
    if inspect.isfunction(value):
        return set(inspect.signature(value).parameters) - {"self"}
    if value is nvcc_plugin.CudaMagics:  # docs/magics.md is its reference.
        return set()
    if issubclass(value, enum.Enum):
        return set(value.__members__)
    ours = (each for each in value.__mro__ if each.__module__.startswith("nvcc_plugin"))
    names = {name for each in ours for name in vars(each) if not name.startswith("_")}
    names -= FOR_OUR_OWN_USE.get(value.__name__, set())
    methods = filter(inspect.isfunction, (getattr(value, name) for name in names))
    fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
    return names.union((each.name for each in fields), *map(parts_of, methods))


def test_each_public_name_has_one_section():
    assert sorted(name for name, _ in sections()) == sorted(PUBLIC)


@pytest.mark.parametrize("name", PUBLIC)
def test_each_parameter_and_attribute_is_described(name):
    described = set(re.findall(r"`(\w+)[`(=]", dict(sections())[name]))
    assert not parts_of(PUBLIC[name]) - described
