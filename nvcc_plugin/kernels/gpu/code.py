"""An image as it is loaded on one GPU. All here needs that GPU's context to be current."""

import ctypes
import re
import shutil
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from nvcc_plugin.cache.location import beside_the_builds
from nvcc_plugin.errors import BuildError
from nvcc_plugin.kernels.failures import CallError
from nvcc_plugin.kernels.glue import needs_naming
from nvcc_plugin.kernels.gpu import driver
from nvcc_plugin.kernels.images import BuiltFunction, Entries
from nvcc_plugin.toolchain.symbols import demangle, without_parameters

_MACHINE_AT, _CUDA_MACHINE = 18, 190
_KERNEL_SECTION = re.compile(rb"\0\.text\.([\w$]+)(?=\0)")
_MANGLED = re.compile(rb"\0(_Z[\w$]+)(?=\0)")
_PRIVATE_SCOPE = re.compile(r"_INTERNAL_\w+::|\(anonymous namespace\)::")
_ENDINGS = {
    1: "called exit()",
    2: "called abort(), as a failed assert does",
    3: "threw an exception",
}


def load(path: Path, entries: Entries) -> "Cubin | Library":
    built = path.read_bytes()
    return Cubin(built, entries) if built[_MACHINE_AT] == _CUDA_MACHINE else Library(path)


class Cubin:
    def __init__(self, cubin: bytes, entries: Entries) -> None:
        self._cubin, self._entries = cubin, entries
        self._handle = driver.get("cuModuleLoadData", cubin)
        self._kernels: dict[int, int] = {}

    def kernel(self, number: int) -> int:
        if number not in self._kernels:
            symbol = self._kernel_symbol(number).encode()
            self._kernels[number] = driver.get("cuModuleGetFunction", self._handle, symbol)
        return self._kernels[number]

    def variable(self, number: int) -> int:
        name = self._entries[number].name
        symbols = (symbol for symbol, text in self._mangled.items() if text == name)
        symbol = next(symbols, name.rpartition("::")[2]).encode()
        return int(driver.get("cuModuleGetGlobal_v2", None, self._handle, symbol))

    def unload(self) -> None:
        driver.attempt("cuModuleUnload", self._handle)

    @cached_property
    def _mangled(self) -> dict[str, str]:
        return self._readable(_MANGLED)

    def _readable(self, pattern: re.Pattern[bytes]) -> dict[str, str]:
        texts = demangle({each.decode() for each in pattern.findall(self._cubin)})
        return {symbol: _PRIVATE_SCOPE.sub("", text) for symbol, text in texts.items()}

    def _kernel_symbol(self, number: int) -> str:
        kernels, declared = self._readable(_KERNEL_SECTION), self._entries[number]
        if needs_naming(declared):
            naming = next((text for text in kernels.values() if f"::naming<{number}," in text), "")
            found = [symbol for symbol, text in kernels.items() if f"&({text})>" in naming]
        else:
            found = [s for s, text in kernels.items() if without_parameters(text) == declared.name]
        found = found or [each for each in kernels if each == declared.name.rpartition("::")[2]]
        if len(found) != 1:
            raise BuildError(
                f"Kernel `{declared.name}` was not found in what nvcc built. It must be defined "
                "whatever __CUDA_ARCH__ is, and c++filt (binutils) must be installed."
            )
        return found[0]


class Library:
    """See native/library.cpp. Its copy of the runtime shares the current context."""

    def __init__(self, path: Path) -> None:
        # The loader would give every module that is built from this file the same variables.
        with tempfile.NamedTemporaryFile(dir=beside_the_builds("runs"), suffix=".so") as copy:
            shutil.copyfile(path, copy.name)
            self._library = ctypes.CDLL(copy.name)

    def kernel(self, number: int) -> int:
        return self._address("nvcc_plugin_kernel", number)

    def variable(self, number: int) -> int:
        return self._address("nvcc_plugin_variable", number)

    def call(
        self, function: BuiltFunction, arguments: Any, result: Any, on_return: Callable[[], None]
    ) -> None:
        """Raises `DriverError` for an error that the function left unfetched."""
        ending = self._library.nvcc_plugin_call(ctypes.c_uint64(function.number), arguments, result)
        on_return()
        error = self._last_error(f"A launch or a call in `{function.declared.name}`")
        driver.call("cuCtxSynchronize")
        if ending:
            raise CallError(f"`{function.declared.name}` {_ENDINGS[ending]}.")
        if error.code:
            raise error

    def unload(self) -> None:
        """CUDA's runtime cannot be unloaded safely."""

    def _address(self, finder: str, number: int) -> int:
        function = self._library[finder]
        function.restype = ctypes.c_void_p
        if address := function(ctypes.c_uint64(number)):
            return int(address)
        raise self._last_error("Loading the module")

    def _last_error(self, subject: str) -> driver.DriverError:
        texts = ctypes.c_char_p(), ctypes.c_char_p()
        code = self._library.nvcc_plugin_last_error(*map(ctypes.byref, texts))
        return driver.DriverError(subject, code, *((each.value or b"").decode() for each in texts))
