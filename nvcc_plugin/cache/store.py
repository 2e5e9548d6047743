"""Finds or makes cache entries.

An entry is a folder, `<key>/<variant>/`, that never changes once its manifest is written. The key
covers what is known before a step runs, and the manifest what the step then read. So a reader needs
no lock, and a step that was killed leaves only a folder that nobody uses.
"""

import json
import os
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nvcc_plugin import process
from nvcc_plugin.cache import eviction
from nvcc_plugin.cache.clocks import Clocks
from nvcc_plugin.cache.inputs import Inputs, is_current, signature, take_snapshot
from nvcc_plugin.cache.location import private_root, unusable
from nvcc_plugin.files import digest_of, file_digest, write_atomically

_MANIFEST = "manifest.json"
_VARIANTS_TRIED = 6
_LARGEST_HASHED_BYTES = 8 << 20

HEADER_PATH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
_BUILD_VARIABLES = (
    *(*HEADER_PATH_VARIABLES, "LIBRARY_PATH", "LD_RUN_PATH"),
    *("COMPILER_PATH", "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH", "SDKROOT", "CCC_OVERRIDE_OPTIONS"),
    *("NVCC_CCBIN", "INCLUDES", "SYSTEM_INCLUDES"),
    *("LIBRARIES", "CUDAFE_FLAGS", "PTXAS_FLAGS", "NVLINK_FLAGS", "NVVM_FLAGS"),
)


class Made(NamedTuple):
    """What a step reports, having written its outputs into the folder that it was given."""

    log: str = ""
    inputs: Inputs = Inputs()
    reusable: bool = True


class Entry(NamedTuple):
    folder: Path
    log: str
    digest: str
    """Stands for the outputs in the key of a step that uses them."""
    files_read: Sequence[str] = ()


def fetch(key: Sequence[object], make: Callable[[Path], Made], *, force: bool = False) -> Entry:
    """The entry for `key`, made now unless a current one exists. Failures are not kept.

    The key's parts count by their `str`. This package's own code and the environment variables that
    compilers read are part of every key.
    """
    home = _home(key)
    if not force and (entry := _find(home)):
        return entry
    with process.locked(home / "lock"):  # So that one of several kernels does the work.
        return (None if force else _find(home)) or _make(home, make)


def find(key: Sequence[object]) -> Entry | None:
    return _find(_home(key))


def _home(key: Sequence[object]) -> Path:
    variables = [os.environ.get(name) for name in _BUILD_VARIABLES]
    whole_key = json.dumps([_package_digest(), variables, key], default=str)
    return private_root() / digest_of(whole_key.encode())[:32]


def _find(home: Path) -> Entry | None:
    with suppress(OSError):
        for folder in sorted(home.glob("v*"), reverse=True)[:_VARIANTS_TRIED]:
            if entry := _read(folder):
                os.utime(folder)
                return entry
    return None


def _read(folder: Path) -> Entry | None:
    """A damaged entry is a miss."""
    try:
        checksum, _, text = (folder / _MANIFEST).read_bytes().partition(b"\n")
        if checksum != digest_of(text).encode():
            return None
    except OSError:
        return None
    manifest = json.loads(text)
    intact = all(signature(folder / name) == stamp for name, stamp, _ in manifest["outputs"])
    if intact and is_current(manifest["inputs"]):
        files = [file[0] for file in manifest["inputs"]["files"]]
        return Entry(folder, manifest["log"], manifest["digest"], files)
    return None


def _make(home: Path, make: Callable[[Path], Made]) -> Entry:
    started = time.time_ns()
    folder = home / f"v{started:020}"
    try:
        folder.mkdir(parents=True)
        made = make(folder)
        outputs = [_describe(path, folder) for path in sorted(folder.rglob("*")) if path.is_file()]
        contents = [(name, digest or stamp) for name, stamp, digest in outputs]
        entry = Entry(folder, made.log, digest_of(json.dumps(contents).encode()), made.inputs.files)
        if made.reusable and (inputs := take_snapshot(made.inputs, started, Clocks(folder))):
            facts = {"log": entry.log, "digest": entry.digest, "outputs": outputs, "inputs": inputs}
            text = json.dumps(facts).encode()
            write_atomically(folder / _MANIFEST, digest_of(text).encode() + b"\n" + text)
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError) and str(error.filename).startswith(str(home)):
            raise unusable(error) from None
        raise
    eviction.account_for(folder)
    return entry


def _describe(path: Path, folder: Path) -> tuple[str, str, str | None]:
    digest = file_digest(path) if path.stat().st_size <= _LARGEST_HASHED_BYTES else None
    return str(path.relative_to(folder)), signature(path), digest


@cache
def _package_digest() -> str:
    stamps = []
    for folder, subfolders, files in os.walk(Path(__file__).parent.parent, followlinks=True):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        stamps += [signature(f"{folder}/{name}") for name in sorted(files)]
    return digest_of("\n".join(stamps).encode())
