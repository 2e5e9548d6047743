"""Extensions as their users call them. On a GPU, each of these also runs there."""

import pytest

import nvcc_plugin

torch = pytest.importorskip("torch")
# The first build compiles the tensor library, which takes longer than the quick tier has left.
pytestmark = pytest.mark.slow

CUDA = """#include <ATen/cuda/CUDAContext.h>
template <class T> __global__ void scale_each(const T* x, T* y, double k, int n) {
  if (threadIdx.x < n) y[threadIdx.x] = x[threadIdx.x] * float(k);
}
static int threads() { return 64; }
torch::Tensor scale(torch::Tensor x, double k, int extra) {
  TORCH_CHECK(x.is_cuda() && k > 0, "k is ", k, " for ", x.options());
  const at::cuda::OptionalCUDAGuard guard(device_of(x));
  x = x.contiguous();
  auto y = torch::empty_like(x);
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "scale", [&] {
    scale_each<<<1, threads(), 0, at::cuda::getCurrentCUDAStream()>>>(
        x.data_ptr<scalar_t>(), y.data_ptr<scalar_t>(), k, x.numel() + extra);
  });
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return y;
}
__global__ void number(torch::PackedTensorAccessor32<float, 2, torch::RestrictPtrTraits> x) {
  x[blockIdx.x][threadIdx.x] = 10 * blockIdx.x + threadIdx.x;
}
torch::Tensor numbered(torch::Tensor x) {
  number<<<x.size(0), x.size(1)>>>(x.packed_accessor32<float, 2, torch::RestrictPtrTraits>());
  return x;
}
"""
CPP = """
static int threads() { return 1; }
torch::Tensor scale(torch::Tensor x, double k, int extra);
torch::Tensor numbered(torch::Tensor x);
void keep(torch::Tensor x) { static torch::Tensor kept; kept = x; }
torch::Tensor row(torch::Tensor x) { return x[1].clone(); }
torch::Tensor first(torch::Tensor x) { return x[0]; }
void clear(torch::Tensor x) { x.zero_(); }
void assign(torch::Tensor out, torch::Tensor x, bool detaches) {
  (detaches ? out.detach() : out)[0].copy_(x[1]);
}
torch::Tensor moved(torch::Tensor x) { auto y = torch::zeros_like(x); y[0] = x[1]; return y; }
torch::Tensor doubled(torch::Tensor x) { return scale(x, FACTOR * threads(), 0); }
TORCH_LIBRARY(tested, m) { m.def("doubled(Tensor x) -> Tensor"); }
TORCH_LIBRARY_IMPL(tested, CUDA, m) { m.impl("doubled", &doubled); }
"""


@pytest.fixture
def device(either_device):
    return "cuda" if either_device == "gpu" else "cpu"


@pytest.fixture
def ext(device):
    from nvcc_plugin.torch import load_inline

    functions = ["scale", "numbered", "keep", "row", "first", "clear", "assign", "moved"]
    return load_inline("ext", CPP, CUDA, functions, extra_cflags=["-O2 -DFACTOR=2"], verbose=True)


@pytest.fixture
def x(device):
    return torch.arange(6.0, device=device).view(2, 3)


def test_it_computes_with_any_strides_and_dtype(ext, x):
    for each in (x, x.t(), x[:, 1:].double(), x.half(), x[1, 2]):
        torch.testing.assert_close(ext.scale(each, 3, extra=0), each * 3)
    assert torch.equal(torch.ops.tested.doubled(x), 2 * x)
    assert repr(ext.scale) == "scale(Tensor x, float k, int extra) -> Tensor"


def test_it_writes_in_place_and_returns_its_argument(ext, x):
    view = x.t()[1:]
    assert ext.numbered(view) is view
    assert x.tolist() == [[0, 0, 10], [3, 1, 11]]
    loss = (torch.ones_like(x, requires_grad=True) * x).sum()
    ext.clear(x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_autograd_notices_a_write_to_a_returned_view(ext, x):
    loss = (torch.ones_like(x, requires_grad=True) * x).sum()
    ext.first(x).add_(1)
    assert x[0].tolist() == [1, 2, 3]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_the_tools_see_what_an_earlier_call_left_on_the_device(x):
    from nvcc_plugin.torch import load_inline

    source = """namespace { __constant__ float factor; }
static __device__ int calls;
__global__ void times(float* x) { x[threadIdx.x] *= factor, atomicAdd(&calls, 1); }
void choose(float value) { cudaMemcpyToSymbol(factor, &value, sizeof value); }
int count() { int n; cudaMemcpyFromSymbol(&n, calls, sizeof n); return n; }
void apply(torch::Tensor x) { times<<<1, x.numel()>>>(x.data_ptr<float>()); }"""
    declared = "void choose(float value); int count(); void apply(torch::Tensor x);"
    ext = load_inline("ext", declared, source, ["choose", "count", "apply"])
    ext.choose(3)
    (row,) = nvcc_plugin.compare({"ours": ext.apply}, x, expect={"x": 3 * x}).rows
    assert row.correct, row.problem
    ext.apply(x)
    assert (x[1].tolist(), ext.count()) == ([9, 12, 15], 6)


def test_what_comes_with_pytorchs_headers_needs_no_include(device):
    from nvcc_plugin.torch import load_inline

    source = """std::vector<int> versions() {
  std::map<int, std::function<int()>> known;
#if CUDA_VERSION >= 11000 && TORCH_VERSION_MAJOR >= 2
  known[0] = [] { return TORCH_VERSION_MINOR; };
#endif
  torch::cuda::getCurrentCUDAStream().synchronize();
  return known.empty() ? std::vector<int>() : std::vector<int>{known[0]()};
}"""
    ext = load_inline("ext", "std::vector<int> versions();", source, "versions")
    assert ext.versions() == [int(torch.__version__.split(".")[1])]


def test_a_gradient_that_pytorch_would_record_is_refused_and_not_dropped(ext, x):
    x.requires_grad_()
    with pytest.raises(RuntimeError, match="`row` returned a view or a copy"):
        (ext.row(x) + x[0]).sum().backward()
    assert not ext.scale(x, 1, 0).requires_grad
    with torch.no_grad():
        assert not ext.row(x).requires_grad


def test_so_is_one_that_is_asked_for_by_name_or_came_through_a_view(ext, x):
    x.requires_grad_()
    for function in (ext.row, ext.first, ext.moved):
        with pytest.raises(RuntimeError, match="returned a view or a copy"):
            torch.autograd.grad(function(x).sum() + x.sum(), x)


def test_so_is_one_that_passes_through_a_written_argument(ext, x):
    x.requires_grad_()
    ext.assign(out := torch.zeros_like(x), x, False)
    assert out.tolist() == [[3, 4, 5], [0, 0, 0]]
    ext.clear(cleared := 2 * x)
    for written in (out, cleared):
        with pytest.raises(RuntimeError, match="overwrote an argument"):
            torch.autograd.grad(written.sum() + x.sum(), x)
    with pytest.raises(RuntimeError, match="leaf Variable"):
        ext.clear(x)


def test_a_write_that_pytorch_would_not_record_leaves_no_history(ext, x):
    x.requires_grad_()
    ext.assign(out := torch.zeros_like(x), x, True)
    with torch.no_grad():
        ext.assign(out, x, False)
        ext.clear(x)
    assert (out[0].tolist(), out.requires_grad, x.is_leaf) == ([3, 4, 5], False, True)


def test_a_result_that_is_only_partly_written_is_told_of(ext, x, device):
    if device != "cpu":
        pytest.skip("only the CPU target sees what is written")
    for extra in (-2, -6):
        with pytest.warns(nvcc_plugin.CudaWarning) as caught:
            ext.scale(x, 1, extra)
        (text,) = (str(each.message) for each in caught)
        assert f"nothing wrote {-extra} of its elements" in text
        assert "torch::empty_like(x)" in text


@pytest.mark.filterwarnings("error")
def test_one_that_is_whole_is_not_even_if_it_is_zeros(ext, x):
    assert not ext.scale(0 * x, 1, 0).any()
    assert ext.moved(x).tolist() == [[3, 4, 5], [0, 0, 0]]
    assert ext.row(x.t()).tolist() == [1, 4]


def test_what_goes_wrong_is_raised_and_it_still_works(ext, x):
    for call in (ext.scale, ext.scale.time, ext.scale.sanitize):
        with pytest.raises(RuntimeError, match="k is -1"):
            call(x, -1, 0)
    with pytest.raises(NotImplementedError, match="\"scale\" not implemented for 'Int'"):
        ext.scale(x.int(), 1, 0)
    with pytest.raises(TypeError, match="`x` takes Tensor, not"):
        ext.scale([1.0], 1, 0)
    with pytest.raises(TypeError, match=r"`x` has torch\.complex64, which"):
        ext.scale(x.cfloat(), 1, 0)
    with pytest.raises(TypeError, match="`x` takes a tensor that has memory"):
        torch.vmap(ext.clear)(x)
    with pytest.raises(nvcc_plugin.CudaError, match="`keep` kept one of its tensors"):
        ext.keep(x)
    assert torch.equal(ext.scale(x, 1, 0), x)


def test_the_tools_name_the_users_line(ext, x):
    assert not ext.scale.sanitize(x, 2, 0)
    assert "y[threadIdx.x] = x[threadIdx.x]" in str(ext.scale.sanitize(x, 2, 1))
    assert ext.numbered.time(x).runs >= 3
    assert "scale_each" in ext.scale.profile(x, 2, 0).kernels[0].name
    assert "Every element is written once" in str(ext.scale.trace(x, 2, 0))
    assert x[1, 0] == 3


def test_compare_checks_against_a_python_function(ext, x):
    variants = {"off": lambda x, k, extra: x * k, "ours": ext.scale}
    variants["wrong"] = lambda x, k, extra: x.mul_(k + 1)
    rows = {each.name: each for each in nvcc_plugin.compare(variants, x, 2, 0).rows}
    assert [rows[each].correct for each in variants] == [True, True, False]
    assert rows["off"].seconds > 0 and rows["wrong"].problem.startswith("result[0, 1] is 3.0 where")
    (row,) = nvcc_plugin.compare({"ours": ext.scale}, x, 2, 0, expect=x.t()).rows
    assert row.problem == "`result` has the shape (2, 3) where (3, 2) was expected."
    (row,) = nvcc_plugin.compare(
        {"ours": ext.numbered}, x[:, 1:], expect={"x": [0, 1, 10, 11]}
    ).rows
    assert row.correct and x[1, 1] == 4


@pytest.mark.parametrize(
    ("use", "named"),
    [
        ("x.sum()", "`sum`"),
        ("torch::relu(x)", "`relu`"),
        ("x + x", r"`\S*\+`"),
        ("x[GET_BLOCKS(1)]", "`GET_BLOCKS`"),
    ],
)
def test_with_no_gpu_a_lacking_name_is_refused_and_otherwise_pytorch_builds(
    use, named, on_cpu, monkeypatch, capsys
):
    from torch.utils import cpp_extension

    from nvcc_plugin.torch import load_inline

    source = f"\ntorch::Tensor f(torch::Tensor x) {{ return {use}; }}"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(nvcc_plugin.CudaError, match=rf"headers lack {named} \(line 2\)"):
        load_inline("ext", "", source)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(cpp_extension, "load_inline", lambda **given: given)
    assert load_inline("ext", "", source, verbose=True)["cuda_sources"] == source
    assert "PyTorch's own load_inline builds `ext`" in capsys.readouterr().out
    with pytest.raises(nvcc_plugin.CudaError, match="typo"):
        load_inline("ext", "", "int f() { return typo; }")


def test_a_declaration_that_nothing_defines_is_the_users_mistake(on_cpu):
    from nvcc_plugin.torch import load_inline

    with pytest.raises(nvcc_plugin.CudaError, match=r"f\(at::Tensor\)") as raised:
        load_inline("ext", "void f(at::Tensor x);", "void f(const at::Tensor& x) {}", "f")
    assert "lack" not in str(raised.value)


def test_load_builds_each_file_apart(device, folder, x):
    from nvcc_plugin.torch import load

    for name, value in (("a", 1), ("b", 2)):
        (folder / f"{name}.cu").write_text(
            f"static __global__ void put(float* x) {{ x[{value}] = 9; }}\n"
            f"void {name}(float* x) {{ put<<<1, 1>>>(x); }}"
        )
    (folder / "main.cpp").write_text("""#include <torch/extension.h>
void a(float*), b(float*);
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("both", [](at::Tensor x) { a(x.data_ptr<float>()), b(x.data_ptr<float>()); });
}""")
    load("files", ["main.cpp", "a.cu", "b.cu"]).both(x)
    assert x[0].tolist() == [0, 9, 9]


def test_a_module_binds_its_functions_of_tensors(notebook, device, x):
    notebook.run("""%%cuda --module m
#include <torch/extension.h>
__global__ void increase(float* x) { x[threadIdx.x] += 1; }
void check(const torch::Tensor& x, const char* name) { TORCH_CHECK(x.is_contiguous(), name); }
namespace ns {
torch::Tensor increased(torch::Tensor x) {
  check(x, "x");
  x = x.clone();
  increase<<<1, x.numel()>>>(x.data_ptr<float>());
  return x;
}
}""")
    m = notebook.shell.user_ns["m"]
    assert torch.equal(m.increased(x=x), x + 1)
    m.increase[1, 1](x)
    assert x[0, 0] == 1
    with pytest.raises(nvcc_plugin.CudaError, match="a type that `check` takes"):
        m.check(x, "x")
