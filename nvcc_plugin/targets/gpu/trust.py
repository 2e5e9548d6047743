"""Remembers whether a short cut gave nvcc's own result when it was first tried with a toolchain."""

from nvcc_plugin import cache, process
from nvcc_plugin.targets.gpu.compiler import Compiler

_SOUND = "sound"


def is_sound(short_cut: str, compiler: Compiler) -> bool | None:
    """None if it has not been tried."""
    entry = cache.find(["short cut", short_cut, compiler.identity])
    return None if entry is None else entry.log == _SOUND


def record(short_cut: str, compiler: Compiler, *, is_sound: bool) -> None:
    verdict = _SOUND if is_sound else "unsound, and is no longer used"
    process.announce(f"# Compared with the ordinary steps, {short_cut} is {verdict}.")
    key = ["short cut", short_cut, compiler.identity]
    cache.fetch(key, lambda _folder: cache.Made(verdict), force=True)
