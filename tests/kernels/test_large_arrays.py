"""Arrays of more than 2 MB reach the CPU target's worker in pieces, and by another way."""

import os
import random
import signal

import numpy as np
import pytest

import nvcc_plugin
from nvcc_plugin import CudaError, CudaWarning
from nvcc_plugin.kernels.child import ring_buffer

MB = 1 << 20
SIZES = [1, 1000, *(n * MB + off for n in (2, 4, 8, 10) for off in (-1, 0, 1)), 19 * MB + 7]
SOURCE = """
#include <unistd.h>
using Byte = unsigned char;
__device__ int table[3 << 18];
__global__ void step(Byte* x, size_t n) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) ++x[i];
}
extern "C" int step_all(Byte* a, size_t an, Byte* b, size_t bn, Byte* c, size_t cn) {
  step<<<an / 256 + 1, 256>>>(a, an);
  step<<<bn / 256 + 1, 256>>>(b, bn);
  step<<<cn / 256 + 1, 256>>>(c, cn);
  return 7;
}
__global__ void swap_with_table(int* x, int i) { x[i] = atomicExch(&table[i], x[i]); }
extern "C" int fill_and_mark(Byte* a, size_t n, int value) {
  cudaMemset(a, value, n);
  cudaMemcpyToSymbol(table, &value, sizeof value);
  return getpid();
}
__global__ void write_both(int* x, int i, int* other) { x[i] = 1, *other = 2; }
"""


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return nvcc_plugin.load(source=SOURCE, cwd=tmp_path_factory.mktemp("large"), target="cpu")


@pytest.mark.parametrize("seed", range(len(SIZES)))
def test_every_byte_goes_there_and_back(large, seed):
    chosen = random.Random(seed)
    sizes = chosen.sample([SIZES[seed], *chosen.choices(SIZES, k=2)], 3)
    arrays = [np.frombuffer(bytearray(chosen.randbytes(size)), "uint8") for size in sizes]
    expected = [each + 1 for each in arrays]
    assert large.step_all(*(value for each in arrays for value in (each, len(each)))) == 7
    assert all(map(np.array_equal, arrays, expected))


def test_a_large_variable_and_a_failure_between_its_uses(large):
    x = np.zeros(3 << 18, "int32")
    large.variables["table"] = values = np.arange(len(x), dtype="int32")
    with pytest.raises(CudaError, match="null pointer"):
        large.write_both[1, 1](x, 0, None)
    assert not x.any()
    large.swap_with_table[1, 1](x, len(x) - 1)
    assert x[-1] == values[-1]
    values[-1] = 0
    assert np.array_equal(large.variables["table"], values)


def test_a_large_array_is_checked_in_a_call_and_in_a_replay(large):
    x, other = np.zeros(MB + 1, "int32"), np.zeros(1, "int32")
    with pytest.warns(CudaWarning, match="(?s)out-of-bounds write.*`x`"):
        large.write_both[1, 1](x, len(x), other)
    assert not large.write_both[1, 1].sanitize(x, len(x) - 1, other)
    assert len(large.write_both[1, 1].sanitize(x, len(x), other)) == 1


@pytest.fixture
def cut_in(large, monkeypatch):
    """Makes a call, and sends signals once the first piece of its output has come back."""

    def call(signals, *, to_worker=False):
        a, await_signals = np.zeros(20 * MB, "uint8"), ring_buffer._await_signals
        worker = large.fill_and_mark(a, len(a), 1)

        def waiting(child, count):
            while a[0] == 2 and signals:
                os.kill(worker if to_worker else os.getpid(), signals.pop())
            await_signals(child, count)

        monkeypatch.setattr(ring_buffer, "_await_signals", waiting)
        with pytest.raises((KeyboardInterrupt, CudaError, TimeoutError)) as raised:
            large.fill_and_mark(a, len(a), 2)
        shown = getattr(raised.value, "_render_traceback_", list)()
        return "\n".join(shown), (a[0], a[-1], large.variables["table"][0])

    return call


def test_one_interrupt_lets_arrays_and_variables_come_back(cut_in):
    message, values = cut_in([signal.SIGINT])
    assert "its results are written" in message
    assert values == (2, 2, 2)


@pytest.mark.parametrize("signals", [[signal.SIGINT] * 2, [signal.SIGKILL]])
def test_a_copy_that_is_cut_short_names_its_array(cut_in, signals):
    message, values = cut_in(signals, to_worker=signal.SIGKILL in signals)
    assert "`a` may be partly written" in message
    assert values == (2, 1, 1)


def test_so_does_one_that_the_users_own_handler_ends(cut_in):
    def time_out(*_):
        raise TimeoutError

    earlier = signal.signal(signal.SIGUSR1, time_out)
    with pytest.warns(CudaWarning, match="TimeoutError.*`a` may be partly written"):
        cut_in([signal.SIGUSR1])
    signal.signal(signal.SIGUSR1, earlier)
