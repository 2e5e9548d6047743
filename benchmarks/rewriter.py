"""How the CPU target's rewriter grows with its input, in CPU time and without the compiler."""

import statistics
import time
from collections.abc import Callable, Iterator

from benchmarks.figure import Figure
from nvcc_plugin.targets.cpu.rewrite import Style, merge_passes, rewrite

# Ten lines, as the preprocessor would leave them.
_PIECE = """\
__device__ float step_{n}({qualifier}float* p) {{
  return *p + {increment};
}}
__global__ void kernel_{n}(float* p) {{
  __shared__ float tile[32];
  tile[threadIdx.x] = step_{n}(p);
  __syncthreads();
  *p = tile[0];
}}
void launch_{n}(float* p) {{ kernel_{n}<<<1, 32>>>(p); }}
"""


def measure() -> Iterator[Figure]:
    for name, seconds in (
        ("plain", _plain),
        ("with gangs", _with_gangs),
        ("with `volatile`", _with_volatile),
        ("with `__CUDA_ARCH__`", _with_architecture),
    ):
        # Small runs on both sides of the large one, as a shared machine's speed drifts.
        before, large = [seconds(5_000) for _ in range(2)], seconds(50_000)
        after = [seconds(5_000) for _ in range(2)]
        times = large, statistics.fmean([*before, *after])
        yield Figure(f"The rewriter on 50,000 lines ÷ 5,000, {name}", *times, at_most=12)


def _plain(lines: int) -> float:
    text = _source(lines)
    return _cpu_seconds(lambda: rewrite(text, Style()))


def _with_gangs(lines: int) -> float:
    text = _source(lines)
    return _cpu_seconds(lambda: rewrite(text, Style(has_gangs=True)))


def _with_volatile(lines: int) -> float:
    text = _source(lines, qualifier="volatile ")
    return _cpu_seconds(lambda: rewrite(text, Style()))


def _with_architecture(lines: int) -> float:
    """The preprocessor then runs twice, and here every device function differs between the two."""
    host, device = _source(lines), _source(lines, increment=2)
    return _cpu_seconds(lambda: rewrite(merge_passes(host, device)[0], Style()))


def _source(lines: int, qualifier: str = "", increment: int = 1) -> str:
    count = lines // _PIECE.count("\n")
    pieces = (_PIECE.format(n=n, qualifier=qualifier, increment=increment) for n in range(count))
    return '# 1 "large.cu"\n' + "".join(pieces)


def _cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started
