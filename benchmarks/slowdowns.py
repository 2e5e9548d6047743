"""How much slower a kernel runs on the CPU target when it is watched, or has `volatile` nearby.

The figures are the kernel's own CPU times, without the build or the report. A watched kernel runs
thread by thread, so each is set against a plain run in gangs and against one with none.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nvcc_plugin
from benchmarks.figure import Figure, alternate

_PROGRAM = Path(__file__).with_name("kernels") / "one_kernel.cu"


def measure() -> Iterator[Figure]:
    for kernel, sanitize_bound in (("tiled product", 20), ("axpy", 30)):
        plain = _best_seconds(kernel, no_checks=True)
        threads = _best_seconds(kernel, no_checks=True, compiler_args="-DNVCC_PLUGIN_NO_GANGS")
        for option, bound, watched in (
            ("--sanitize", sanitize_bound, _best_seconds(kernel, sanitize=True)),
            ("-p", 40, _best_seconds(kernel, profile=True)),
            ("--trace", 40, _best_seconds(kernel, launches=1, trace=True)),  # It skips later ones.
        ):
            name = f"`{option}` ÷ a plain run"
            yield Figure(f"{name} with no gangs, {kernel}", watched, threads, at_most=bound)
            yield Figure(f"{name}, {kernel}", watched, plain, at_most=bound)
    times = alternate(
        lambda: _best_seconds(
            "tiled product", no_checks=True, compiler_args="-DVOLATILE_ELSEWHERE"
        ),
        lambda: _best_seconds("tiled product", no_checks=True),
        3,
    )
    yield Figure("Tiled product, `volatile` elsewhere in the file ÷ none", *times, at_most=1.3)


def _best_seconds(kernel: str, launches: int = 3, **options: Any) -> float:
    """The first launch pays for fresh memory."""
    result = nvcc_plugin.run(_PROGRAM, target="cpu", args=[kernel, launches], **options)
    return min(map(float, result.output.split()))
