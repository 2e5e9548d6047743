"""Hands NumPy arrays to the program and takes its outputs back: the other side of <notebook.h>.

Each array is a file, `NAME.in` or `NAME.out`. Its first line holds the dtype, 1 for a value that
had none of its own (a list, say) or else 0, the number of axes, and the shape. Its data starts at
`DATA_OFFSET`, in C order and native byte order.
"""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from nvcc_plugin import tensors
from nvcc_plugin.errors import MissingToolError, RunError, UsageError
from nvcc_plugin.files import text_if_any
from nvcc_plugin.options import RunOptions
from nvcc_plugin.vocabulary import terms, worded

if TYPE_CHECKING:
    from numpy.typing import NDArray

DATA_OFFSET = 65536
"""A multiple of every page size, so that the data can be mapped."""

_LARGE_BYTES = 64 << 20
_CHANGED = "Note: the program changed its input `$name`. To get it back, use $inout $name."
_UNASKED = "Note: the program made the output `$name`. To keep it, add $outputs $name."

DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
)


class ArrayExchange:
    def __init__(self, scratch: Path, options: RunOptions) -> None:
        self._folder = scratch / "arrays"
        self._options = options
        self._inputs = {**options.inputs, **options.inout}
        self._outputs = (*options.outputs, *options.inout)

    @property
    def environment(self) -> dict[str, str]:
        return {
            "NVCC_PLUGIN_ARRAYS": str(self._folder),
            "NVCC_PLUGIN_INPUTS": " ".join(self._inputs),
            "NVCC_PLUGIN_INOUT": " ".join(self._options.inout),
            "NVCC_PLUGIN_OUTPUTS": " ".join(self._outputs),
        }

    def __enter__(self) -> Self:
        if self._inputs or self._outputs:
            require_numpy()
        self._folder.mkdir()
        try:
            for name, value in self._inputs.items():
                option = terms().inout if name in self._options.inout else terms().inputs
                _write(
                    self._folder / f"{name}.in",
                    _input(f"{option} {name}", value),
                    _is_plain_python(value),
                )
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_error: object) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def problem(self) -> str | None:
        """Why <notebook.h> ended the program, if it did."""
        return self._note("problem").strip() or None

    def notices(self) -> Iterator[str]:
        """About arrays that the program wrote, and that do not come back."""
        for name in self._noted_names("changed"):
            yield worded(_CHANGED, name=name)
        for name in self._noted_names("unasked"):
            yield worded(_UNASKED, name=name)

    def collect(self) -> dict[str, object]:
        paths = {name: self._folder / f"{name}.out" for name in self._outputs}
        for name in self._options.inout:
            if not paths[name].exists():
                raise RunError(
                    f"{terms().inout} names `{name}`, but the program never took it.\n"
                    f'It needs a call such as nb::input<float>("{name}").'
                )
        if absent := [name for name, path in paths.items() if not path.exists()]:
            made = [*(name for name in paths if name not in absent), *self._noted_names("unasked")]
            raise RunError(
                f"{terms().outputs} names `{absent[0]}`, but the program never made it; it made "
                f"{', '.join(f'`{name}`' for name in made) or 'no output'}.\n"
                f'It needs a call such as nb::output<float>("{absent[0]}", {{n}}).'
            )
        for name in paths:
            if len(ranks := set(self._note(f"{name}.ranks").split())) > 1:
                raise RunError(
                    f"{len(ranks)} ranks made the output `{name}`. Gather the data in one rank, "
                    "and call nb::output only there."
                )
        return {
            name: tensors.like(self._options.inout.get(name), _read(path))
            for name, path in paths.items()
        }

    def _noted_names(self, note: str) -> list[str]:
        return list(dict.fromkeys(self._note(note).splitlines()))

    def _note(self, name: str) -> str:
        return text_if_any(self._folder / name)


def _input(mention: str, value: object) -> "NDArray[Any]":
    subject = f"{mention}: this {type(value).__name__}"
    try:
        array = _as_array(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise UsageError(f"{subject} cannot be passed: {error}") from None
    if array.dtype.name not in DTYPES:
        raise UsageError(
            f"{subject} has dtype {array.dtype}, and a program can take only {', '.join(DTYPES)}."
        )
    return array


def require_numpy() -> None:
    try:
        import numpy  # noqa: F401
    except ImportError:
        raise MissingToolError(
            worded("$inputs and $outputs need NumPy: $pip install numpy")
        ) from None


def _is_plain_python(value: object) -> bool:
    while isinstance(value, list | tuple | range):
        value = value[0] if value else 0
    return isinstance(value, int | float)


def _as_array(value: Any) -> "NDArray[Any]":
    import numpy

    if tensors.is_bfloat16(value):
        raise ValueError("NumPy has no bfloat16, so call .float() first")
    value = tensors.on_host(value)
    if numpy.ma.is_masked(value):
        raise ValueError("its mask would be lost, so call .filled() first")
    return numpy.asarray(value)


def _write(path: Path, array: "NDArray[Any]", is_plain_python: bool) -> None:
    native = array.astype(array.dtype.newbyteorder("="), order="C", copy=False)
    header = [array.dtype.name, int(is_plain_python), array.ndim, *array.shape]
    with path.open("wb") as file:
        if native.nbytes >= _LARGE_BYTES and hasattr(os, "posix_fallocate"):
            os.posix_fallocate(file.fileno(), 0, DATA_OFFSET + native.nbytes)  # A quarter faster.
        file.write(f"{' '.join(map(str, header))}\n".encode().ljust(DATA_OFFSET))
        file.write(native.reshape(-1).view("uint8").data)


def _read(path: Path) -> "NDArray[Any]":
    """A large file is mapped privately: nothing is copied, and the memory outlives its name."""
    import mmap

    import numpy

    with path.open("rb") as file:
        dtype, _is_plain_python, _dimensions, *sizes = file.readline().decode().split()
        shape = tuple(map(int, sizes))
        if path.stat().st_size < _LARGE_BYTES:
            file.seek(DATA_OFFSET)
            return numpy.fromfile(file, dtype).reshape(shape)
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    return numpy.ndarray(shape, dtype, memory, DATA_OFFSET)
