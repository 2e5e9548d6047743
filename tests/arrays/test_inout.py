"""Inputs that the program changes."""

import numpy as np
import pytest

import nvcc_plugin

DOUBLES = """#include <notebook.h>
__global__ void twice(float* x, size_t n) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}
int main(int argc, char** argv) {
  auto x = nb::input<float>("x");
  if (argc == 1) twice<<<x.size() / 256 + 1, 256>>>(x.data(), x.size());
  if (argc > 1 && *argv[1] == 'f') cudaFree(x.data());
  if (argc > 1 && *argv[1] == 'o') x[20000] = -1;
  if (argc > 1 && *argv[1] == 's') *(volatile float*)&x[20000] = 1;
  if (argc > 1 && *argv[1] == 'r') x[x.size() - 1] = -1, cudaDeviceReset();
}
"""


def test_changes_come_back(notebook, either_device):
    for shape in [(2, 3), (1 << 19,)]:
        original = notebook.variables["x"] = np.ones(shape, "f4")
        cell = notebook.ok(f"%%cuda --inout x\n{DOUBLES}")
        assert np.array_equal(notebook.variables["x"], 2 * original) and original.max() == 1
        assert not cell.text.strip()
    assert nvcc_plugin.run(source=DOUBLES, inout={"x": [1, 2]}).arrays["x"].tolist() == [2, 4]
    notebook.variables["y"] = 1
    assert "never took it" in notebook.fails(f"%%cuda --in x --inout y\n{DOUBLES}").error


def test_a_change_that_is_dropped_gets_a_note(notebook, either_device):
    for size in (5, 1 << 21):
        notebook.variables["x"] = np.ones(size, "f4")
        assert "use --inout x" in notebook.ok(f"%%cuda --in x\n{DOUBLES}").text
        assert "use --inout x" in notebook.ok(f"%%cuda --in x --args reset\n{DOUBLES}").text
        assert not notebook.ok(f"%%cuda --in x --args keep\n{DOUBLES}").text.strip()
    notebook.variables["x"] = np.ones(5, "f4")
    assert not notebook.ok(f"%%cuda --in x --args free\n{DOUBLES}").text.strip()


@pytest.mark.parametrize("convert", [np.asarray, np.ndarray.tolist], ids=["array", "list"])
def test_one_changed_element_of_a_large_input_gets_the_note(notebook, either_device, convert):
    notebook.variables["x"] = convert(np.ones(1 << 21, "f4"))
    assert "use --inout x" in notebook.ok(f"%%cuda --in x --args one\n{DOUBLES}").text
    assert not notebook.ok(f"%%cuda --in x --args same\n{DOUBLES}").text.strip()


def test_a_function_is_told_that_its_local_was_not_set(notebook, on_cpu):
    notebook.ok(f"%%cuda --name twice.cu\n{DOUBLES}")
    cell = notebook.ok("def f(x):\n    %cuda_run --inout x\n    return x\nf([1.0])")
    assert cell.value == [1.0] and notebook.variables["x"].tolist() == [2.0]
    assert "global `x` was set" in cell.text and "nvcc_plugin.run" in cell.text
    assert "global" not in notebook.ok("%cuda_run --inout x").text


def test_a_torch_tensor_comes_back_as_one(notebook, on_cpu):
    torch = pytest.importorskip("torch")
    notebook.variables["x"] = torch.ones(2, 2)
    notebook.ok(f"%%cuda --inout x\n{DOUBLES}")
    assert torch.equal(notebook.variables["x"], torch.full((2, 2), 2.0))
