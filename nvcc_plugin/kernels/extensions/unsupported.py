"""Tells a name that our headers lack from a mistake in the source."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from nvcc_plugin.errors import BuildError
from nvcc_plugin.phrases import listed

_ERROR = re.compile(r"(?m)^(?:(\S.*?): )?(?:fatal )?error: (.*)((?:\n\s.*)*)")
_SOURCE_LINE = re.compile(r"(?m)^\s*\d* \|.*")
_ABSENT = re.compile(
    r"no member|not a member|not (been )?declared|undefined|undeclared|not name a"
    r"|no (match for .)?operator"
)
_PYTORCHS = re.compile(
    r"\b(?:torch|at|c10|caffe2|py|pybind11)(?:::|['\"’])"  # noqa: RUF001
    r"|\b(?:(?:TORCH|AT|C10|PYBIND11)_\w+|TH(?:C|Cuda)\w+|gpuAtomic\w+|Py[A-Z_]\w+)"
    r"|\b(?:CUDA_KERNEL_\w+|CUDA_NUM_THREADS|GET_BLOCKS|cu(?:blas|sparse)\w*Handle_t)\b"
)
_SCOPE = re.compile(r"::|^(torch|at|c10|py|pybind11)$")
_MOST_NAMED = 5
_QUOTED = re.compile(r"[‘'\"`]([^‘’'\"`]+)[’'\"`]")  # noqa: RUF001


class UnsupportedError(BuildError):
    """PyTorch's own headers may well build it."""

    def __init__(self, feature: str, message: str = "") -> None:
        super().__init__(message or _refusal(feature))
        self.feature = feature


@contextmanager
def naming_what_is_unsupported() -> Iterator[None]:
    try:
        yield
    except BuildError as error:
        found = _ERROR.finditer(str(error))
        errors = [
            each for each in found if _PYTORCHS.search(each[2] + _SOURCE_LINE.sub("", each[3]))
        ]
        places: dict[str, str] = {}
        for each in errors:
            if _ABSENT.search(each[2]):
                places.setdefault(_named(each[2]), f" ({each[1]})" if each[1] else "")
        if places:
            feature = listed([*map("".join, places.items())][:_MOST_NAMED])
            raise UnsupportedError(feature, f"{_refusal(feature)}\n{error}") from None
        if errors:
            hint = "Hint: if PyTorch accepts this, nvcc-plugin's thin headers lack that overload."
            raise UnsupportedError(f"what {errors[0][1]} uses", f"{error}\n{hint}") from None
        raise


def _refusal(feature: str) -> str:
    return (
        f"nvcc-plugin's PyTorch headers lack {feature}. If PyTorch has it, do that step in Python, "
        "or use a machine with a GPU, where load_inline and load turn to PyTorch's own headers."
    )


def _named(error: str) -> str:
    quoted = _QUOTED.findall(error)
    plain = [each for each in quoted if not _SCOPE.search(each)]
    return f"`{(plain or quoted)[0]}`" if quoted else "what is used"
