"""Defaults for the magics' options: `%config CudaMagics.<option>` and `set_defaults`."""

import os
import re
import shlex
from enum import Enum
from typing import Any

import traitlets
from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Configurable

from nvcc_plugin.common.helper import OptionError, Options, from_values
from nvcc_plugin.common.option_table import TARGETS, WITH_DEFAULTS, Option
from nvcc_plugin.errors import UsageError
from nvcc_plugin.options import OPTION_VARIABLES, from_environment

_set_before_loading: dict[str, object] = {}


class Profiler(Enum):
    NCU = "ncu"
    NSYS = "nsys"


class _Folder(traitlets.TraitType):  # type: ignore[type-arg]
    default_value = ""
    info_text = "a folder's name, whose variables are set"

    def validate(self, owner: Any, value: Any) -> str:
        name = os.fspath(value) if isinstance(value, str | os.PathLike) else None
        if not isinstance(name, str) or re.search(r"\$[A-Za-z_{]|\0", os.path.expandvars(name)):
            self.error(owner, value)
        return name


def _trait(option: Option) -> Any:
    text = f"The default of {option.long}: {option.help}."
    if variable := OPTION_VARIABLES.get(option.attribute):
        facts: dict[str, Any] = {"allow_none": True, "help": f"{text} Or ${variable}."}
        return (
            traitlets.Enum(TARGETS, None, **facts)
            if option.choices
            else traitlets.Bool(None, **facts)
        )
    if option.attribute == "timeout":
        return traitlets.Float(None, allow_none=True, help=text)
    if option.choices:
        return traitlets.Enum(option.choices, option.choices[0], help=text)
    return traitlets.Unicode("", help=text) if option.value else traitlets.Bool(False, help=text)


_OPTION_NAMES = tuple(option.attribute for option in WITH_DEFAULTS)
_NAMES = (*_OPTION_NAMES, "source_dir")
_Traits: Any = type(
    "Traits", (Configurable,), {o.attribute: _trait(o).tag(config=True) for o in WITH_DEFAULTS}
)


class Defaults(_Traits):  # type: ignore[misc]
    """Has a trait for each option that can have a default."""

    source_dir = _Folder("src", help="The folder that cells are saved in.").tag(config=True)

    @property
    def source_folder(self) -> str:
        return os.path.expandvars(os.path.expanduser(self.source_dir or "src"))  # noqa: PTH111

    def default_options(self) -> Options:
        settings = {name: getattr(self, name) for name in _OPTION_NAMES}
        settings = {name: value for name, value in settings.items() if value or value is False}
        try:
            return from_values(settings, otherwise=from_environment())
        except OptionError as error:
            sources = f"%config, set_defaults, {' or '.join(OPTION_VARIABLES.values())}"
            raise UsageError(f"A default from {sources} is wrong. {error}") from None

    def take_over(self, earlier: object) -> None:
        """Keep the settings made before this load."""
        kept = {name: getattr(earlier, name) for name in _NAMES if hasattr(earlier, name)}
        for name, value in (kept | _set_before_loading).items():
            setattr(self, name, value)
        _set_before_loading.clear()


class NVCCPlugin(Configurable):
    """nvcc4jupyter's name for `source_dir`, as in `%config NVCCPlugin.wd = "lab"`."""

    wd = _Folder(help="Sets CudaMagics.source_dir.").tag(config=True)

    def __init__(self, shell: InteractiveShell, defaults: Defaults) -> None:
        self._defaults = defaults
        super().__init__(parent=shell)
        defaults.observe(self._follow, "source_dir")

    @traitlets.observe("wd")
    def _pass_on(self, _change: object) -> None:
        self._defaults.source_dir = self.wd

    def _follow(self, _change: object) -> None:
        """Otherwise setting `wd` to its earlier value again would be no change."""
        self.wd = self._defaults.source_dir


def set_defaults(
    profiler: Profiler | str | None = None,
    compiler_args: str | None = None,
    profiler_args: str | None = None,
    **others: object,
) -> None:
    """Set defaults for later cells, as in `set_defaults(compiler_args="-O3", target="cpu")`.

    It takes every name that `%config CudaMagics` lists. None leaves a default as it is.
    """
    if unknown := sorted(set(others) - set(_NAMES)):
        raise TypeError(f"set_defaults has no option {unknown[0]!r}. It has: {', '.join(_NAMES)}")
    given = {"compiler_args": compiler_args, "profiler_args": profiler_args, **others}
    given["profiler"] = profiler.value if isinstance(profiler, Enum) else profiler
    given = {
        name: shlex.join(value) if isinstance(value, list | tuple) else value
        for name, value in given.items()
        if value is not None
    }
    shell = get_ipython()
    loaded = shell and shell.magics_manager.registry.get("CudaMagics")
    target = loaded or Defaults()
    try:
        for name, value in given.items():
            setattr(target, name, value)
    except traitlets.TraitError as error:
        raise UsageError(f"set_defaults: {error}") from None
    if not loaded:
        _set_before_loading.update(given)
