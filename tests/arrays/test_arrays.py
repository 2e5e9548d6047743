import numpy
import pytest
from support.programs import main
from support.tools import need

pytestmark = pytest.mark.usefixtures("either_device")

SCALE = main(
    """auto x = nb::input<float>("x");
    int k = nb::scalar<int>("k");
    auto y = nb::output<double>("y", {x.size()});
    auto shape = nb::output<int>("shape", x.ndim());
    for (int axis = 0; axis < x.ndim(); ++axis) shape[axis] = x.shape(axis);
    if (x.size()) scale<<<(x.size() + 255) / 256, 256>>>(x.data(), k, y);
    if (argc > 1 && *argv[1] == 'r') cudaDeviceReset();
    if (argc > 1 && *argv[1] == 'a') abort();""",
    """#define T 16
    #include <notebook.h>
    __global__ void scale(float* x, int k, nb::array<double> y) {
      size_t i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < y.size()) { y[i] = x[i] * k; x[i] = -1; }
    }""",
)
GRID = numpy.arange(24, dtype="f4").reshape(4, 6)


def scale(notebook, x, k=2, options="--in x k --out y shape"):
    notebook.variables.update(x=x, k=k)
    return notebook.run(f"%%cuda {options}\n{SCALE}")


def assert_scaled(notebook, cell, expected):
    assert cell.error is None, cell.text
    assert notebook.variables["shape"].tolist() == list(expected.shape)
    assert notebook.variables["y"].dtype == "float64"
    numpy.testing.assert_array_equal(notebook.variables["y"], 2 * expected.ravel())


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    "x",
    [
        GRID,
        GRID[::2, ::-3],
        numpy.asfortranarray(GRID),
        GRID.astype(">f4"),
        numpy.broadcast_to(GRID[0], (3, 6)),
        numpy.zeros((0, 3), "f4"),
        numpy.array(1.5, "f4"),
        [[1, 2.5], [3, 4]],
        numpy.arange(17 << 20, dtype="f4"),
    ],
    ids=lambda x: str(numpy.shape(x)),
)
def test_every_layout_arrives_and_the_original_is_untouched(notebook, x):
    expected = numpy.array(x, "f4")
    assert_scaled(notebook, scale(notebook, x), expected)
    numpy.testing.assert_array_equal(x, expected)
    notebook.variables["y"] += 1
    assert not list((notebook.folder / "src/.runs").iterdir())


@pytest.mark.slow
def test_a_torch_tensor(notebook):
    torch = pytest.importorskip("torch")
    tensor = torch.tensor(GRID, requires_grad=True).T
    assert_scaled(notebook, scale(notebook, tensor), GRID.T)


def test_an_array_that_like_cupys_refuses_to_convert_itself(notebook):
    class OnDevice:
        dtype = GRID.dtype
        __cuda_array_interface__ = None

        def __array__(self, *arguments, **options):
            raise TypeError("use .get()")

        def get(self):
            return GRID

    assert_scaled(notebook, scale(notebook, OnDevice()), GRID)


@pytest.mark.parametrize(
    "options", ["-t", pytest.param("-p", marks=pytest.mark.alone), "--sanitize", "--args reset"]
)
def test_with_other_options(notebook, options):
    assert_scaled(notebook, scale(notebook, GRID, 2, f"{options} --in x k --out y shape"), GRID)


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("x", "k", "options", "words"),
    [
        (GRID.astype("f8"), 2, "--in x k --out y", ["`x`", "float64", "for float "]),
        (list(GRID.astype("f8")), 2, "--in x k --out y", ["float64", "for float "]),
        ([1e300], 2, "--in x k --out y", ["`x`", "does not fit"]),
        (GRID, 2.5, "--in x k --out y", ["`k`", "float64", "int"]),
        (GRID, 2**40, "--in x k --out y", ["`k`", "does not fit"]),
        (GRID, [1, 2], "--in x k --out y", ["`k` has 2 elements"]),
        (GRID, 2, "--in x --out y", ["`k`", "--in names x"]),
        (GRID, 2, "--in x k nope --out y", ["nope", "no such variable"]),
        (GRID, 2, "--in x k --out y z", ["`z`", "`y`", "`shape`"]),
        (["a"], 2, "--in x k --out y", ["--in x", "dtype"]),
        ([[1], [1, 2]], 2, "--in x k --out y", ["--in x", "cannot be passed"]),
        (GRID, 2, "--in x k --out y --args abort", ["SIGABRT"]),
    ],
)
def test_a_failure_names_both_sides_and_changes_nothing(notebook, x, k, options, words):
    notebook.variables["y"] = "before"
    error = scale(notebook, x, k, options).error
    assert all(word in error for word in words), error
    assert notebook.variables["y"] == "before"
    assert not list((notebook.folder / "src/.runs").iterdir())


TYPES = {"bool": "?", "unsigned char": "u1", "short": "i2", "long long": "i8", "size_t": "u8"}
TYPES |= {"half": "f2", "float2": "c8", "std::complex<double>": "c16"}
COPY_EACH = main(
    "".join(f'copy<{name}>("x{index}", "y{index}");' for index, name in enumerate(TYPES))
    + 'nb::output<int>("zero_d", {})[0] = 7;',
    """#include <complex>
    #include <cuda_fp16.h>
    #include <notebook.h>
    template <class T> void copy(const char* from, const char* to) {
      auto x = nb::input<T>(from);
      memcpy(nb::output<T>(to, {x.shape(0), x.shape(-1)}).data(), x.data(), x.size() * sizeof(T));
    }""",
)


def test_every_dtype_through_saved_files(notebook):
    inputs = {f"x{index}": GRID.astype(code) for index, code in enumerate(TYPES.values())}
    notebook.variables.update(inputs)
    notebook.ok(f"%%cuda -n a.cu\n{COPY_EACH}")
    names = " ".join(inputs)
    notebook.ok(f"%cuda_run --in {names} --out zero_d {names.replace('x', 'y')}")
    for name, x in inputs.items():
        numpy.testing.assert_array_equal(notebook.variables[f"y{name[1:]}"], x, strict=True)
    numpy.testing.assert_array_equal(notebook.variables["zero_d"], numpy.int32(7), strict=True)


@pytest.mark.slow
def test_nvcc_builds_the_header_without_a_warning(notebook):
    need("nvcc")
    cell = scale(notebook, GRID, 2, "--target auto --in x k --out y shape")
    assert_scaled(notebook, cell, GRID)
    assert "warning" not in cell.stderr


def test_an_absurd_shape_is_refused_before_it_takes_any_disk(notebook):
    # 2 ** 64 bytes wrap to none, so a broken check cannot fill the disk.
    source = main('nb::output<int>("y", {1L << 31, 1L << 31});', "#include <notebook.h>")
    assert "`y` would take" in notebook.fails(f"%%cuda --out y\n{source}").error
