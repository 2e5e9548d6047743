"""Over seeded signatures and arguments, a call delivers exactly its values, or is refused."""

import random
import struct
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nvcc_plugin

DTYPES = {
    "bool": "?",
    "signed char": "i1",
    "unsigned char": "u1",
    "short": "i2",
    "Colour": "u2",
    "int": "i4",
    "unsigned": "u4",
    "long long": "i8",
    "size_t": "u8",
    "Alias": "i8",
    "half": "f2",
    "float": "f4",
    "double": "f8",
}
TYPES = [*DTYPES, "Pair", "int3", "double2", *(f"const {name}*" for name in DTYPES)]
PAIR = np.dtype("i1,f8", align=True)
HEAD = """#include <cuda_fp16.h>
enum Colour : unsigned short { red };
using Alias = long;
struct Pair { char tag; double value; };
template <class T> __device__ void put(unsigned char*& out, const T& value) {
  memcpy(out, &value, sizeof value);
  out += sizeof value;
}
__device__ void put(unsigned char*& out, const Pair& p) { put(out, p.tag), put(out, p.value); }
template <class T> __device__ void put(unsigned char*& out, const T* array) { put(out, array[1]); }
"""
SIGNATURES = [random.Random(seed).choices(TYPES, k=1 + seed % 5) for seed in range(24)]
SIGNATURES += [TYPES]


def kernel(number, types):
    parameters = "".join(f", {type_} p{index}" for index, type_ in enumerate(types))
    body = " ".join(f"put(out, p{index});" for index in range(len(types)))
    return f"__global__ void k{number}(unsigned char* out{parameters}) {{ {body} }}\n"


def scalar_bytes(value, dtype):
    """NumPy and exact fractions are the model. None stands for a refusal."""
    if not isinstance(value, int | float | np.integer | np.floating | np.bool_):
        return None
    dtype, value = np.dtype(dtype), value.item() if isinstance(value, np.generic) else value
    if dtype.kind != "f":
        least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        fits = isinstance(value, int) and least <= value <= most
        return dtype.type(value).tobytes() if fits else None
    with np.errstate(all="ignore"):
        made = dtype.type(float(value))
    is_lost = np.isinf(made) != np.isinf(float(value)) or (made == 0) != (value == 0)
    if not is_lost and np.isfinite(made):
        spacing = Fraction(float(np.finfo(dtype).eps)) * abs(Fraction(value))
        assert abs(Fraction(float(made)) - Fraction(value)) <= spacing + Fraction(2**-24)
    return None if is_lost else made.tobytes()


def expected_bytes(value, type_):
    if type_.endswith("*"):
        is_fit = isinstance(value, np.ndarray) and value.dtype == DTYPES[type_[6:-1]]
        return value[1].tobytes() if is_fit and value.flags.c_contiguous else None
    if type_ == "Pair":
        is_fit = isinstance(value, np.void) and value.dtype == PAIR
        return struct.pack("=bd", *value) if is_fit else None
    if type_ in DTYPES:
        return scalar_bytes(value, DTYPES[type_])
    if not isinstance(value, tuple | np.ndarray) or len(value) != int(type_[-1]):
        return None
    parts = [scalar_bytes(each, DTYPES[type_[:-1]]) for each in value]
    return None if None in parts else b"".join(parts)


def arrays(dtype):
    return st.binary(min_size=32, max_size=32).map(
        lambda data: np.frombuffer(data, "u1") > 127 if dtype == "?" else np.frombuffer(data, dtype)
    )


def pairs(dtype):
    return st.tuples(st.integers(-128, 127), st.floats(allow_nan=False)).map(
        lambda each: np.array(each, dtype)[()]
    )


EDGES = [
    sign * 2**bits + step
    for bits in (1, 7, 8, 15, 16, 31, 32, 63, 64)
    for sign in (1, -1)
    for step in (-1, 0)
]
NUMBERS = st.one_of(
    st.sampled_from([*EDGES, 65504.0, 65520.0, 3.5e38, 1e-46, 1e-8, True, np.True_]),
    st.integers(-(2**65), 2**65),
    st.floats(allow_nan=False),
    st.sampled_from([np.int8(-3), np.uint64(2**63), np.float32(0.1), np.float16(2)]),
)
ANY_ARRAY = st.sampled_from([*DTYPES.values(), ">f4", ">i2"]).flatmap(arrays)
ANYTHING = st.one_of(
    NUMBERS,
    ANY_ARRAY.filter(lambda each: each.dtype.kind != "f" or not np.isnan(each).any()),
    arrays("i2").map(lambda each: each[::2]),
    pairs("i1,f8"),
    st.tuples(NUMBERS, NUMBERS),
    st.sampled_from(["1", b"1"]),
)


def fitting(type_):
    if type_.endswith("*"):
        return arrays(DTYPES[type_[6:-1]])
    if type_ == "Pair":
        return pairs(PAIR)
    if type_ not in DTYPES:
        return st.tuples(*[fitting(type_[:-1])] * int(type_[-1]))
    dtype = np.dtype(DTYPES[type_])
    if dtype.kind == "f":
        return st.floats(allow_nan=False, width=8 * dtype.itemsize)
    return (
        st.booleans()
        if dtype.kind == "b"
        else st.integers(np.iinfo(dtype).min, np.iinfo(dtype).max)
    )


@pytest.mark.filterwarnings("error::nvcc_plugin.CudaWarning")
def test_exactly_the_given_values_or_a_refusal(either_device):
    module = nvcc_plugin.load(source=HEAD + "".join(map(kernel, range(99), SIGNATURES)))
    outcomes = []

    @settings(max_examples=250)
    @given(st.data())
    def check(data):
        number = data.draw(st.sampled_from(range(len(SIGNATURES))))
        types = SIGNATURES[number]
        values = [data.draw(fitting(each)) for each in types]
        if data.draw(st.booleans()):
            values[data.draw(st.sampled_from(range(len(types))))] = data.draw(ANYTHING)
        expected, out = list(map(expected_bytes, values, types)), np.zeros(256, "u1")
        outcomes.append(None in expected)
        if None in expected:
            with pytest.raises((TypeError, ValueError), match=f"p{expected.index(None)}`"):
                module[f"k{number}"][1, 1](out, *values)
            assert not out.any()
        else:
            module[f"k{number}"][1, 1](out, *values)
            assert out.tobytes() == b"".join(expected).ljust(256, b"\0")

    check()
    assert 30 < sum(outcomes) < len(outcomes) - 30


@given(st.floats(allow_nan=False, width=32))
def test_a_bfloat16_is_rounded_to_the_nearest_even(value):
    from nvcc_plugin.kernels.arguments.scalars import to_bytes
    from nvcc_plugin.kernels.signature import Type

    bits = struct.unpack("=I", struct.pack("=f", value))[0]
    rounded = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    wanted = Type("g", 2, 2, False, False, ())
    if rounded & 0x7FFF in (0, 0x7F80) and bits & 0x7FFFFFFF not in (0, 0x7F800000):
        with pytest.raises(ValueError, match="bfloat16"):
            to_bytes(value, wanted)
    else:
        assert to_bytes(value, wanted) == struct.pack("=H", rounded)
