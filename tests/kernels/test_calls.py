"""What a call does, on either target."""

import threading

import numpy as np
import pytest

import nvcc_plugin
from nvcc_plugin import CudaError

BODY = np.dtype([("mass", "f8"), ("tag", "i4")], align=True)


def floats(count=100):
    return np.arange(count, dtype="float32")


def test_writes_appear_in_place(m):
    x, y = floats(300), np.zeros((3, 100), "float32")
    x.flags.writeable = False
    assert m.scale[3, 128](x, y, 2, n=np.int64(300)) is None
    assert (y.ravel() == 2 * x).all()
    m.scale[(1, 1, 1), (4,)](x, y[1], k=-1.0, n=4)
    assert y[1, :5].tolist() == [0, -1, -2, -3, 208]


def test_names_come_through_macros_and_namespaces(m):
    x = np.zeros(4, "int32")
    m.fill[1, 2](x, 7)
    m["lab::fill"][1, 1](x, 8)
    assert x.tolist() == [8, 7, 0, 0]
    assert {"negate", "fill", "ramp", "solve", "give_up", "variables"} <= set(dir(m))
    assert not {"absent", "helper", "main"} & set(dir(m))
    assert "scale(const float* __restrict__ x, float* y, float k, int n)" in repr(m)
    for name, cure in (("helper", 'extern "C"'), ("taps", "variables"), ("scal", "scale")):
        with pytest.raises(AttributeError, match=cure):
            getattr(m, name)


def test_overlapping_arguments_still_overlap(m):
    x, apart = floats(), np.zeros(1, "int64")
    m.distance[1, 1](x.view("int8")[3:], x[5:], apart)
    assert apart[0] == 17
    m.scale[1, 100](x, x, 2, 100)
    assert (x == 2 * floats()).all()


def test_structs_halves_and_vectors(m):
    bodies, total = np.array([(1.5, 2), (0.25, 8)], BODY), np.zeros(1)
    m.weigh[1, 1](bodies[0], bodies, total)
    assert total[0] == 5
    out = np.zeros(3, "float32")
    m.widen[1, 1](np.array([1, 2.5], "float16"), None, floats(8).reshape(2, 4), out)
    assert out.tolist() == [2.5, -1, 7]


def test_dynamic_shared_memory_past_48_kb(m):
    x = np.arange(64, dtype="int32")
    m.reverse[1, 64, 60_000](x)
    assert x.tolist() == list(range(63, -1, -1))
    with pytest.raises(CudaError, match=r"`reverse` was not launched.*shared memory"):
        m.reverse[1, 64, 1 << 20](x)


def test_overloads_are_chosen_by_their_arguments(m):
    whole, real = np.zeros(1, "int32"), np.zeros(1)
    m.mark[1, 1](whole)
    m.mark[1, 1](real)
    assert (whole[0], real[0]) == (1, 2)
    with pytest.raises(TypeError, match="several overloads"):
        m.mark[1, 1](None)
    with pytest.raises(TypeError, match="No overload"):
        m.mark[1, 1](floats())


def test_numbers_choose_among_overloads_as_in_cpp(m):
    x = np.zeros(1, "int32")
    for number, chosen in ((1, 1), (np.int64(1), 2), (2**40, 2), (1.0, 3)):
        m.pick[1, 1](x, number)
        assert x[0] == chosen


@pytest.mark.slow
def test_names_that_the_maths_library_has_too(m):
    whole, real = np.zeros(2, "int32"), np.full(2, 100, "float32")
    m.tanh[1, 1](real)
    m["max<5>"][1, 1](real[1:])
    m["max<5>"][1, 1](whole)
    m["max<>"][1, 1](whole[1:])
    assert (real.tolist(), whole.tolist()) == ([1, -5], [5, 7])


def test_variables_are_shared_by_kernels_instances_and_host_functions(m):
    assert (m.variables["calls"], m.variables["step"]) == (5, 4)
    m.variables["taps"] = [100, 2, 3]
    m.variables["corners"] = floats(8).reshape(2, 2, 2)
    out, ramp = floats(1), np.zeros(3)
    m.count[1, 1](out)
    m["ramp<double, 10>"][1, 3](ramp)
    assert (out[0], ramp.tolist()) == (7, [100, 110, 120])
    assert m.solve(floats(), floats(), 100, 32) == 100
    m.variables["calls"] += 1
    assert m.variables["calls"] == 10
    assert m.variables["corners"].shape == (2, 2, 2)
    with pytest.raises(TypeError, match="float64"):
        m.variables["taps"] = np.ones(3)
    with pytest.raises(ValueError, match="12 bytes"):
        m.variables["taps"] = floats(4)


def test_a_host_function_launches_and_reports_its_failures(m, capsys):
    x, y = floats(), np.zeros(100, "float32")
    m.solve(x, y, 100, threads=64)
    assert (y == 3 * x).all()
    with pytest.raises(CudaError, match=r"cudaErrorInvalid(Configuration|Value)"):
        m.solve(y, x, 100, threads=2000)
    assert (x == floats()).all()
    m.clear_and_reset(y, 8)
    assert y[:3].tolist() == [0, 0, 6]
    with pytest.raises(CudaError, match="exit"):
        m.give_up(3)
    assert "giving up" in capsys.readouterr().out


def test_printf_reaches_pythons_stdout(m, capsys):
    m.greet[1, 2](9)
    assert capsys.readouterr().out == "thread 0 has 9\nthread 1 has 9\n"


@pytest.mark.parametrize(("shape", "cause"), [((1, 2000), "at most 1024"), ((0, 1), "size of 0")])
def test_a_failed_launch_raises_and_the_module_goes_on(m, shape, cause):
    x = floats()
    for _ in range(2):
        with pytest.raises(CudaError, match=cause):
            m.negate[shape](x)
    m.negate[1, 2](x)
    assert x[:3].tolist() == [0, -1, 2]


def test_wrong_calls_are_refused_with_the_signature_and_the_cure(m):
    x, y = floats(), floats()
    frozen = floats()
    frozen.flags.writeable = False
    wrong = {
        "lacks `n`": (TypeError, (x, y, 2)),
        "4 arguments, not 5": (TypeError, (x, y, 2, 3, 4)),
        r'astype\("float32"\)': (TypeError, (np.ones(100), y, 2, 100)),
        "byte-swapped": (TypeError, (x.astype(">f4"), y, 2, 100)),
        "ascontiguousarray": (ValueError, (x[::2], y, 2, 50)),
        "transposed": (ValueError, (x.reshape(10, 10).T, y, 2, 100)),
        "read-only": (ValueError, (x, frozen, 2, 100)),
        "mask": (ValueError, (np.ma.masked_less(x, 3), y, 2, 100)),
        "np.array": (TypeError, ([1.0], y, 2, 1)),
        "Divide with //": (TypeError, (x, y, 2, 100 / 2)),
        "does not fit": (ValueError, (x, y, 2, 2**31)),
        "too large": (ValueError, (x, y, 1e39, 100)),
        r"\.item\(\)": (TypeError, (x, y, x[:1], 100)),
    }
    for cure, (kind, arguments) in wrong.items():
        with pytest.raises(kind, match=rf"(?s){cure}.*scale\(const float\*"):
            m.scale[1, 100](*arguments)
    assert (y == floats()).all()
    for configuration, cure in (((1.5, 1), "//"), (4, "grid, block"), ((-1, 1), "from 0")):
        with pytest.raises((TypeError, ValueError), match=cure):
            m.scale[configuration]
    with pytest.raises(TypeError, match="grid and block first"):
        m.scale(x, y, 2, 100)
    with pytest.raises(TypeError, match=r"ramp<…>.*class T, int Step"):
        m.ramp[1, 1]


def test_any_dlpack_object_will_do(m):
    class Foreign:
        def __init__(self, array):
            self.__dlpack_device__ = array.__dlpack_device__
            self.__dlpack__ = lambda stream: array.__dlpack__()

    x = floats(4)
    m.negate[1, 2](Foreign(x[2:]))
    assert x.tolist() == [0, 1, -2, -3]
    with pytest.raises(ValueError, match="strided"):
        m.negate[1, 2](Foreign(x[::2]))


def test_calls_from_several_threads(m):
    def work(factor):
        for _ in range(50):
            m.scale[1, 100](floats(), results[factor], factor, 100)

    results = np.zeros((4, 100), "float32")
    threads = [threading.Thread(target=work, args=(each,)) for each in range(4)]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert (results == np.outer(range(4), floats())).all()


@pytest.mark.slow
def test_a_torch_tensor_is_used_in_place(m):
    torch = pytest.importorskip("torch")
    x, y = torch.arange(8.0, requires_grad=True), torch.zeros(8)
    m.scale[1, 8](x, y, 2, 8)
    assert y.tolist() == (2 * x).tolist()
    saved_for_backward = x.exp()
    m.negate[1, 1](saved_for_backward)
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        saved_for_backward.sum().backward()
    halves = torch.tensor([1, 2.5])
    m.widen[1, 1](halves.half(), halves.bfloat16(), x, y)
    assert y[:3].tolist() == [2.5, 2.5, 7]
    for wrong, cure in (
        (x.double(), "torch.float32"),
        (x.view(2, 4).T, "contiguous"),
        (x.to("meta"), "meta"),
    ):
        with pytest.raises((TypeError, ValueError), match=cure):
            m.scale[1, 8](wrong, y, 2, 8)


@pytest.mark.filterwarnings("ignore:Note. CUDA 13 removed")
@pytest.mark.parametrize("call", ["cudaThreadExit", "cudaDeviceReset"])
def test_a_reset_leaves_the_arguments_alone(either_device, call):
    m = nvcc_plugin.load(
        source=f"""__global__ void twice(float* x) {{ x[threadIdx.x] *= 2; }}
        extern "C" void solve(float* x) {{ twice<<<1, 4>>>(x); {call}(); twice<<<1, 4>>>(x); }}"""
    )
    m.solve(x := np.ones(4, "f4"))
    assert (x == 4).all()
