"""Finds nvcc, and learns what it can do."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin import cache, process
from nvcc_plugin.errors import MissingToolError
from nvcc_plugin.files import tidy
from nvcc_plugin.toolchain import search
from nvcc_plugin.toolchain.facts import Facts, remembered
from nvcc_plugin.toolchain.gpus import Machine
from nvcc_plugin.toolchain.host import INSTALL_HINT as HOST_INSTALL_HINT
from nvcc_plugin.toolchain.host import TOOL_ENVIRONMENT
from nvcc_plugin.vocabulary import terms

NVCC_VARIABLE = "NVCC_PLUGIN_NVCC"

FLAG_VARIABLES = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")
"""build/indirect_flags.py reads these, so nvcc is always run without them."""

NVCC_ENVIRONMENT = (
    TOOL_ENVIRONMENT | dict.fromkeys(FLAG_VARIABLES, "") | {search.CALLING_VARIABLE: "nvcc"}
)

_OLDEST_GUARDED = (11, 8)
"""The launch guard wraps cudaLaunchKernelExC, which came with this version."""

_OLDEST_DRIVERS = {11: 450, 12: 525, 13: 580}
_PARTS = ("nvcc", "nvcc.profile", "cudafe++", "ptxas", "fatbinary", "nvlink")


class Nvcc(NamedTuple):
    path: str
    major: int
    minor: int
    capabilities: list[int]
    """Those that it makes machine code for, rising."""
    bin_dir: str
    """The real one, where `path` is a wrapper."""
    include_dirs: list[str]
    library_dirs: list[str]
    host_compiler: str
    identity: str
    """Changes when any of its parts does."""

    @property
    def version(self) -> str:
        return f"{self.major}.{self.minor}"

    @property
    def is_too_old(self) -> bool:
        return (self.major, self.minor) < _OLDEST_GUARDED


def install_hint() -> str:
    return f'Install it with: {terms().pip} install "cuda-toolkit[nvcc,cudart,cccl]"'


def find_nvcc(machine: Machine) -> Nvcc | None:
    """The override, else the first that suits the driver and the GPUs. An old one comes last."""
    found: list[Nvcc] = []
    failures: list[MissingToolError] = []
    for path in _candidates():
        try:
            found.append(Nvcc(**remembered(path, _query)))
        except MissingToolError as failure:
            failures.append(failure)
            continue
        if not (mismatch(found[-1], machine) or found[-1].is_too_old):
            return found[-1]
    if failures and not found:
        raise failures[0]
    return min(found, key=lambda nvcc: bool(mismatch(nvcc, machine)), default=None)


def require_nvcc(machine: Machine, purpose: str) -> Nvcc:
    if nvcc := find_nvcc(machine):
        return nvcc
    cure = f"{install_hint()}\nOr set {NVCC_VARIABLE} to its path. {terms().on_cpu} needs no nvcc."
    raise search.missing_tool("nvcc", purpose, cure)


def mismatch(nvcc: Nvcc, machine: Machine) -> str | None:
    """Why this nvcc's programs could not run on the machine's GPUs, and the cure."""
    if not machine.gpus:
        return None
    older = "conda install -c conda-forge 'cuda-nvcc={}.*'"
    if machine.driver and machine.driver[0] < nvcc.major:
        needed = _OLDEST_DRIVERS.get(nvcc.major)
        return (
            f"nvcc is from CUDA {nvcc.version}, but the driver supports only CUDA "
            f"{machine.driver[0]}.{machine.driver[1]}. Update the driver"
            f"{f' to {needed} or later' if needed else ''}, or install a matching nvcc: "
            + older.format(machine.driver[0])
        )
    oldest = min(machine.gpus, key=lambda gpu: gpu.capability)
    if oldest.capability < nvcc.capabilities[0]:
        return (
            f"{oldest.name} is sm_{oldest.capability}, but nvcc {nvcc.version} builds only for "
            f"sm_{nvcc.capabilities[0]} and later. Install an older nvcc: "
            + older.format(nvcc.major - 1)
        )
    return None


def _candidates() -> Iterator[str]:
    chosen = os.environ.get(NVCC_VARIABLE)
    path = shutil.which(Path(chosen).expanduser()) if chosen else None
    if not chosen or (path and search.is_stand_in(Path(path))):
        yield from map(str, search.find_all("nvcc"))
    elif path:
        yield str(Path(path).absolute())
    else:
        raise MissingToolError(
            f"nvcc was not found at {chosen}, which {NVCC_VARIABLE} names. "
            f"Correct or unset that variable.\n{install_hint()}"
        )


def _query(path: str) -> tuple[Facts, list[str]]:
    def ask(*arguments: str) -> str:
        try:
            answer = process.capture(process.Command([path, *arguments], None, NVCC_ENVIRONMENT))
        except OSError as error:
            raise MissingToolError(f"{path} cannot be run: {error.strerror}.") from None
        if answer.returncode:
            said = "\n".join(line for line in answer.output.splitlines() if line[:2] != "#$")
            cure = HOST_INSTALL_HINT if "host compiler" in said else install_hint()
            if "cuda_runtime.h" in said:
                raise MissingToolError(
                    f"{path} is not part of a complete toolkit: it has no cuda_runtime.h.\n{cure}"
                )
            raise MissingToolError(f"{path} does not work:\n{said[-500:]}\n{cure}")
        return answer.output

    version = re.search(r"release (\d+)\.(\d+)", ask("--version"))
    if not version:
        raise MissingToolError(f"{path} is not nvcc.\n{install_hint()}")
    plan = ask("--dryrun", "-E", "-x", "cu", os.devnull)
    settings = dict(re.findall(r"^#\$ (\w+)=(.*)", plan, re.MULTILINE))
    words = shlex.split(
        " ".join(settings.get(name, "") for name in ("INCLUDES", "SYSTEM_INCLUDES"))
    )
    bin_dir = Path(settings.get("_HERE_", Path(path).parent))
    library_dirs = [word[2:] for word in shlex.split(settings.get("LIBRARIES", ""))]
    library_dirs.append(str(bin_dir.parent / "lib"))  # The wheels' nvcc looks only in lib64.
    files = [Path(path), *(bin_dir / name for name in _PARTS)]
    files.append(Path(settings.get("CICC_PATH", bin_dir), "cicc"))
    files += Path(settings.get("NVVMIR_LIBRARY_DIR", bin_dir)).glob("libdevice*.bc")
    parts = [str(file) for file in files if file.is_file()]
    preprocess = re.search(r"^#\$ (\S+) .* -E ", plan, re.MULTILINE)
    host = shlex.split(preprocess[1])[0] if preprocess else "gcc"
    nvcc = Nvcc(
        path=path,
        major=int(version[1]),
        minor=int(version[2]),
        capabilities=sorted(
            {int(each) for each in re.findall(r"sm_(\d+)", ask("--list-gpu-code"))}
        ),
        bin_dir=str(bin_dir),
        include_dirs=[tidy(word.removeprefix("-I")) for word in words if word != "-isystem"],
        library_dirs=list(map(tidy, library_dirs)),
        host_compiler=shutil.which(host, path=settings.get("PATH")) or host,
        identity=" ".join([path, *map(cache.signature, parts)]),
    )
    # A distribution's toolkit keeps its headers among the system's, so nvcc has the last word.
    if not any(Path(folder, "cuda_runtime.h").is_file() for folder in nvcc.include_dirs):
        ask("-E", "-x", "cu", os.devnull, "-o", os.devnull)
    return nvcc._asdict(), parts
