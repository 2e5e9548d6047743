"""Where the cache is."""

import os
from pathlib import Path

import platformdirs

from nvcc_plugin.errors import CudaError
from nvcc_plugin.vocabulary import terms

CACHE_VARIABLE = "NVCC_PLUGIN_CACHE_DIR"


def cache_root() -> Path:
    """A subfolder of our own, so that clearing it cannot touch a folder that the user named."""
    chosen = os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("nvcc-plugin")
    return Path(chosen).expanduser().absolute() / f"builds-{os.getuid()}"


def private_root() -> Path:
    return _private(cache_root())


def beside_the_builds(name: str, *, for_path: bool = False) -> Path:
    """A folder that clearing and eviction leave alone. One `for_path` must be fit for PATH."""
    folder = cache_root().with_name(f"{name}-{os.getuid()}")
    if for_path and os.pathsep in str(folder):
        parents = (platformdirs.user_cache_dir(), "/var/tmp")
        parent = next(each for each in parents if os.pathsep not in each)
        folder = Path(parent, f"nvcc-plugin-{folder.name}")
    return _private(folder)


def _private(root: Path) -> Path:
    """These hold programs that will be run, so nobody else may write there."""
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = root.stat()
        if {status.st_uid, root.lstat().st_uid} != {os.getuid()}:
            raise PermissionError(0, "it belongs to another user")
        if status.st_mode & 0o077:
            root.chmod(0o700)
    except OSError as error:
        raise unusable(error) from None
    return root


def unusable(error: OSError) -> CudaError:
    return CudaError(
        f"The build cache in {cache_root()} cannot be written: {error.strerror}.\n"
        f"Free some space ({terms().clear_cache}), or set {CACHE_VARIABLE} to another folder."
    )
