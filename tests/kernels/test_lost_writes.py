"""A write arrives where it was meant to, or something says why not."""

import numpy as np
import pytest

import nvcc_plugin

SOURCE = """
__constant__ float taps[2] = {1, 2};
__global__ void increase(float* x) { x[threadIdx.x] += 1; }
__global__ void negate(const float* x, int first, int second) {
  ((float*)x)[first] *= -1;
  const_cast<float*>(x)[second] *= -1;
}
__global__ void both(const float* x, float* y) { *(float*)x = 7, *y = 8; }
__global__ void wide(const float* x, float* y) { *(float4*)y = *(const float4*)x; }
"""


@pytest.fixture
def m(either_device):
    return nvcc_plugin.load(source=SOURCE, target=either_device)


@pytest.mark.parametrize(("size", "places"), [(3, (0, 2)), (64, (1, 9)), (1_200_001, (5, -1))])
def test_a_write_through_a_cast_const_pointer_arrives(m, size, places):
    x, places = np.ones(size, "float32"), [each % size for each in places]
    m.negate[1, 1](x, *places)
    assert np.flatnonzero(x < 0).tolist() == places


def test_it_arrives_beside_an_overlapping_output(m):
    x = np.zeros(4, "float32")
    m.both[1, 1](x, x[2:])
    assert x.tolist() == [7, 0, 8, 0]


def test_it_fails_for_a_read_only_array(m):
    x = np.frombuffer(np.ones(2, "float32").tobytes(), "float32")
    with pytest.raises(nvcc_plugin.CudaError, match=r"cast away the const of `x`.*read-only"):
        m.negate[1, 1](x, 0, 1)
    m.negate[1, 1](x, 0, 0)
    assert x.tolist() == [1, 1]


def test_a_write_to_a_variables_copy_is_refused(m):
    with pytest.raises(ValueError, match="Assign the whole variable"):
        m.variables["taps"][:] = [5, 6]
    with pytest.raises(ValueError, match="read-only"):
        m.variables["taps"].fill(0)
    with pytest.raises(ValueError, match="Assign the whole variable"):
        m.variables["taps"][:1] += 1
    m.variables["taps"] *= 2
    taps = m.variables["taps"].copy()
    taps[0] = 9
    m.variables["taps"] = taps
    assert repr(m.variables["taps"]) == "array([9., 4.], dtype=float32)"
    assert (type(taps.sum()), type(taps + 1)) == (np.float32, np.ndarray)


def test_the_cure_for_an_outputs_dtype_keeps_the_result(m):
    with pytest.raises(TypeError, match="before the call, and read any results from that copy"):
        m.increase[1, 1](np.zeros(1))


@pytest.mark.parametrize("way", ["data", "no_grad", "detached"])
def test_autograd_refuses_a_saved_tensor_that_was_overwritten(m, way):
    torch = pytest.importorskip("torch")
    w, x = torch.ones(2, requires_grad=True), torch.ones(2)
    loss = (w * w * x).sum()
    with torch.set_grad_enabled(way != "no_grad"):
        m.increase[1, 2]({"data": x, "no_grad": w, "detached": w.detach()}[way])
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        m.increase[1, 2](fresh := torch.zeros(2))
    assert fresh.tolist() == [1, 1]


def test_a_tensors_view_is_as_misaligned_as_it_would_be_on_a_gpu():
    torch = pytest.importorskip("torch")
    m, x, y = nvcc_plugin.load(source=SOURCE, target="cpu"), torch.arange(8.0), torch.zeros(4)
    with pytest.raises(nvcc_plugin.CudaError, match=r"(?i)misaligned"):
        m.wide[1, 1](x[1:], y)
    m.wide[1, 1](x[4:], y)
    assert y.tolist() == [4, 5, 6, 7]


@pytest.mark.parametrize("size", [4, 200_000])
def test_a_pointer_kept_from_a_call_never_leads_into_the_next_calls_array(size):
    source = """__device__ float* kept;
__global__ void keep(float* log) { kept = log; }
__global__ void step(float* other) { *kept = 7; }"""
    m, (log, other) = nvcc_plugin.load(source=source, target="cpu"), np.zeros((2, size), "float32")
    m.keep[1, 1](log)
    with pytest.warns(nvcc_plugin.CudaWarning, match=r"(?s)`log`.*freed"):
        m.step[1, 1](other)
    assert not other.any()


def test_it_fails_for_a_read_only_view_that_overlaps_an_output(m):
    x = np.zeros(4, "float32")
    view = x.view()
    view.flags.writeable = False
    with pytest.raises(nvcc_plugin.CudaError, match=r"cast away the const of `x`.*read-only"):
        m.both[1, 1](view, x[2:])
    m.both[1, 1](view, x)
    assert x[0] == 8


@pytest.mark.parametrize("size", [4, 1_200_001])
def test_that_write_arrives_where_the_output_covers_it(m, size):
    x = np.zeros(size, "float32")
    view = x[-1:]
    view.flags.writeable = False
    m.both[1, 1](view, x)
    assert (x[0], x[-1]) == (8, 7)
