"""What a self-checking program cannot show: findings, messages, times and what gets built."""

import numpy as np
import pytest
from support.cases import cases_in, run_case

from nvcc_plugin.build.flags import Flags
from nvcc_plugin.source.project import scan
from nvcc_plugin.targets.cpu.runtime_parts import libraries_used_by
from nvcc_plugin.targets.cpu.target import CpuTarget
from nvcc_plugin.targets.protocol import BuildRequest

GRAPH = """
    __global__ void step() {}
    int main() {
      cudaStream_t stream; cudaGraph_t graph; cudaGraphExec_t ready;
      cudaStreamCreate(&stream);
      cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
      step<<<2, 3, 0, stream>>>();
      step<<<4, 5, 0, stream>>>();
      %s;
      cudaStreamEndCapture(stream, &graph);
      cudaGraphInstantiate(&ready, graph);
      for (int i = 0; i < 7; ++i) cudaGraphLaunch(ready, stream);
      cudaGraphDebugDotPrint(graph, "graph.dot", cudaGraphDebugDotFlagsVerbose);
    }"""

TEXTURE = """
    __global__ void read(cudaTextureObject_t t, float* out) { *out = %s; }
    int main() {
      float* memory; cudaMalloc(&memory, 4); cudaMemset(memory, 0, 4);
      cudaResourceDesc resource = {cudaResourceTypeLinear};
      resource.res.linear = {memory, cudaCreateChannelDesc<unsigned char>(), 4};
      cudaTextureDesc settings = {}; cudaTextureObject_t texture;
      cudaCreateTextureObject(&texture, &resource, &settings, 0);
      read<<<1, 1>>>(texture, memory);
      cudaDeviceSynchronize();
    }"""


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "--sanitize"])
def test_the_checks_see_into_graphs_and_textures(notebook, on_cpu, options):
    for case in cases_in("graphs_and_textures"):
        (finding,) = run_case(notebook, case, options).findings
        assert (finding.place.line, finding.kind) == case.marks["found"], case
        if "other" in case.marks:
            assert finding.other_place.line == case.marks["other"][0], case


def test_nodes_are_timed_and_drawn(notebook, on_cpu, folder):
    notebook.ok(f"%%cuda -t --result run\n{GRAPH % ''}")
    assert [each.launches for each in notebook.variables["run"].kernels] == [7, 7]
    drawing = (folder / "graph.dot").read_text()
    assert drawing.count("->") == 1
    assert "step()\\n<<<(4, 1, 1), (5, 1, 1), 0>>>" in drawing


def test_a_spoiled_capture_is_explained(notebook, on_cpu):
    cell = notebook.ok(f"%%cuda\n{GRAPH % 'cudaDeviceSynchronize()'}")
    assert "cudaDeviceSynchronize cannot be called during a capture" in cell.text


@pytest.mark.parametrize(
    ("read", "words"),
    [
        ("tex1D<float>(t, 0)", "Only tex1Dfetch can read"),
        ("tex1Dfetch<float>(t, 0)", "gives integers, but is read as floats"),
        ("tex1Dfetch<char>(t + 1, 0)", "never created"),
    ],
)
def test_a_meaningless_read_is_explained(notebook, on_cpu, read, words):
    assert words in notebook.run(f"%%cuda\n{TEXTURE % read}").text


@pytest.mark.parametrize(
    ("source", "used"),
    [
        ("int main() { cudaGraph_t graph; cudaTextureDesc settings; cudaFree(0); }", set()),
        (GRAPH % "", {"graphs"}),
        (TEXTURE % "0", {"textures"}),
    ],
    ids=["neither", "graphs", "textures"],
)
def test_each_is_built_only_for_a_program_that_calls_it(tmp_path, source, used):
    (tmp_path / "a.cu").write_text(source)
    request = BuildRequest(scan(tmp_path, [tmp_path / "a.cu"], []), Flags.parse(["-g"]))
    assert libraries_used_by(each.path for each in CpuTarget().compile(request)) == used


@pytest.mark.slow
def test_a_module_can_use_both(notebook, either_device):
    notebook.ok("""%%cuda --module m
        __global__ void add(float* y, cudaTextureObject_t x) {
          y[threadIdx.x] += tex1Dfetch<float>(x, threadIdx.x);
        }
        extern "C" void add_twice(float* x, float* y, int n) {
          cudaResourceDesc resource = {cudaResourceTypeLinear};
          resource.res.linear = {x, cudaCreateChannelDesc<float>(), n * sizeof(float)};
          cudaTextureDesc settings = {}; cudaTextureObject_t texture;
          cudaCreateTextureObject(&texture, &resource, &settings, 0);
          cudaGraph_t graph; cudaGraphExec_t ready;
          cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
          add<<<1, n, 0, cudaStreamPerThread>>>(y, texture);
          cudaStreamEndCapture(cudaStreamPerThread, &graph);
          cudaGraphInstantiate(&ready, graph, 0);
          cudaGraphLaunch(ready, 0), cudaGraphLaunch(ready, 0);
        }""")
    x, y = np.arange(4, dtype="f4"), np.ones(4, "f4")
    notebook.variables["m"].add_twice(x, y, 4)
    assert y.tolist() == [1, 3, 5, 7]
