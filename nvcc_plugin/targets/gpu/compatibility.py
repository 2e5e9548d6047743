"""Headers that go before a program's own: for what CUDA 13 removed, and for Thrust and CUB."""

import re
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin.source.project import Project, SourceFile
from nvcc_plugin.source.tokens import tokenize
from nvcc_plugin.toolchain.nvcc import Nvcc

HEADERS_DIR = Path(__file__).with_name("compat")

_DECLARES_A_FETCH = re.compile(
    r"\b(?!return\b|else\b)\w+ +cuda(Get|PeekAt)LastError *\([\w ]*\) *[{;c]"
)
"""The header's macros would break such a declaration."""

_FUNCTIONS = {
    "cudaThreadSynchronize": "cudaDeviceSynchronize",
    "cudaThreadExit": "cudaDeviceReset",
    "cudaThreadSetLimit": "cudaDeviceSetLimit",
    "cudaThreadGetLimit": "cudaDeviceGetLimit",
    "cudaThreadSetCacheConfig": "cudaDeviceSetCacheConfig",
    "cudaThreadGetCacheConfig": "cudaDeviceGetCacheConfig",
}
_TOOK_A_DEVICE_NUMBER = ("cudaMemPrefetchAsync", "cudaMemAdvise")
_FIELDS = {
    "clockRate": "cudaDevAttrClockRate",
    "memoryClockRate": "cudaDevAttrMemoryClockRate",
    "deviceOverlap": "cudaDevAttrGpuOverlap",
    "kernelExecTimeoutEnabled": "cudaDevAttrKernelExecTimeout",
    "computeMode": "cudaDevAttrComputeMode",
    "singleToDoublePrecisionPerfRatio": "cudaDevAttrSingleToDoublePrecisionPerfRatio",
    "maxTexture1DLinear": "cudaDevAttrMaxTexture1DLinearWidth",
    "cooperativeMultiDeviceLaunch": "cudaDevAttrCooperativeLaunch",
}


class Compatibility(NamedTuple):
    headers: tuple[Path, ...] = ()
    """To include before every C++ source that uses the CUDA runtime."""
    notices: tuple[str, ...] = ()


def compatibility_for(project: Project, nvcc: Nvcc) -> Compatibility:
    found = _for_cuda13(project) if nvcc.major >= 13 else Compatibility()
    uses_cccl = any(name.startswith(("thrust/", "cub/")) for name in project.included_names)
    if uses_cccl and not any(_DECLARES_A_FETCH.search(f.text) for f in project.files.values()):
        return found._replace(headers=(*found.headers, HEADERS_DIR / "library_fetches.h"))
    return found


def _for_cuda13(project: Project) -> Compatibility:
    calls = {old: new for old, new in _FUNCTIONS.items() if project.mentions(old)}
    if not project.mentions("cudaMemLocation"):
        used = filter(project.mentions, _TOOK_A_DEVICE_NUMBER)
        calls |= {f"{name} with a device number": "a cudaMemLocation" for name in used}
    fields = {}
    if project.mentions("cudaDeviceProp"):
        members = {name for file in project.files.values() for name in _fields_read(file)}
        fields = {
            f"cudaDeviceProp's {name}": f"cudaDeviceGetAttribute with {attribute}"
            for name, attribute in _FIELDS.items()
            if name in members
        }
    headers = [HEADERS_DIR / "removed_in_cuda13.h"] if calls else []
    headers += [HEADERS_DIR / "device_properties.h"] if fields else []
    notices = (
        f"CUDA 13 removed {old}. It still works here; elsewhere use {new}."
        for old, new in (calls | fields).items()
    )
    return Compatibility(tuple(headers), tuple(notices))


def _fields_read(file: SourceFile) -> list[str]:
    if file.survey.names.isdisjoint(_FIELDS):
        return []
    code = (token.text for token in tokenize(file.text) if token.kind in ("name", "punctuation"))
    return re.findall(r"(?:\.|->) (\w+)", " ".join(code))
