// Graphs: capture and its rules, explicit nodes, updates, and nodes that allocate.
#include <string.h>

#include "check.h"

constexpr int kCount = 32;
constexpr size_t kBytes = kCount * sizeof(int);
constexpr cudaStreamCaptureMode kGlobal = cudaStreamCaptureModeGlobal;

__device__ int symbol[kCount];

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }
__global__ void scale(int* values, int factor) { values[threadIdx.x] *= factor; }
__global__ void sum(int* to, const int* a, const int* b) {
  to[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
}

void count_call(void* calls) { ++*static_cast<int*>(calls); }

cudaStream_t stream, side;
cudaEvent_t forked, joined;

int* zeros() {
  int* values;
  OK(cudaMalloc(&values, kBytes));
  OK(cudaMemset(values, 0, kBytes));
  OK(cudaDeviceSynchronize());
  return values;
}

int last_of(const int* values) {
  int value = -1;
  OK(cudaMemcpy(&value, values + kCount - 1, sizeof value, cudaMemcpyDefault));
  return value;
}

template <class Work>
cudaGraph_t captured(Work work) {
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(stream, kGlobal));
  work();
  OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

cudaGraphExec_t instantiated(cudaGraph_t graph, unsigned long long flags = 0) {
  cudaGraphExec_t executable;
  OK(cudaGraphInstantiateWithFlags(&executable, graph, flags));
  return executable;
}

void run(cudaGraphExec_t executable) {
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaStreamSynchronize(stream));
}

size_t node_count(cudaGraph_t graph) {
  size_t count = 0;
  OK(cudaGraphGetNodes(graph, nullptr, &count));
  return count;
}

struct KernelNode {
  KernelNode(void (*kernel)(int*, int), int* its_values, int its_number)
      : values(its_values), number(its_number) {
    launch = {(void*)kernel, dim3(1), dim3(kCount), 0, arguments, nullptr};
  }
  int* values;
  int number;
  void* arguments[2] = {&values, &number};
  cudaKernelNodeParams launch;
};

cudaGraphNode_t add_kernel(cudaGraph_t graph, const KernelNode& kernel,
                           cudaGraphNode_t after = nullptr) {
  cudaGraphNode_t node;
  OK(cudaGraphAddKernelNode(&node, graph, after ? &after : nullptr, after != nullptr,
                            &kernel.launch));
  return node;
}

void a_capture_runs_only_at_each_launch() {
  int *values = zeros(), *pinned, calls = 0;
  OK(cudaMallocHost(&pinned, 2 * kBytes));
  const cudaGraph_t graph = captured([&] {
    cudaStreamCaptureStatus status;
    OK(cudaStreamIsCapturing(stream, &status));
    CHECK(status == cudaStreamCaptureStatusActive);
    OK(cudaMemcpyAsync(values, pinned, kBytes, cudaMemcpyHostToDevice, stream));
    for (int amount = 1; amount <= 3; ++amount) add<<<1, kCount, 0, stream>>>(values, amount);
    OK(cudaMemcpyAsync(pinned + kCount, values, kBytes, cudaMemcpyDeviceToHost, stream));
    OK(cudaLaunchHostFunc(stream, count_call, &calls));
  });
  CHECK(node_count(graph) == 6 && calls == 0 && last_of(values) == 0);
  const cudaGraphExec_t executable = instantiated(graph);
  OK(cudaGraphDestroy(graph));
  for (int round = 1; round <= 3; ++round) {
    for (int i = 0; i < kCount; ++i) pinned[i] = 100 * round;
    run(executable);
    CHECK(pinned[2 * kCount - 1] == 100 * round + 6 && calls == round);
  }
  OK(cudaGraphExecDestroy(executable));
}

void events_fork_and_join_a_capture() {
  int *a = zeros(), *b = zeros(), *total = zeros();
  const cudaGraph_t graph = captured([&] {
    add<<<1, kCount, 0, stream>>>(b, 1);
    OK(cudaEventRecord(forked, stream));
    OK(cudaStreamWaitEvent(side, forked));
    add<<<1, kCount, 0, stream>>>(a, 5);
    scale<<<1, kCount, 0, side>>>(b, 2);
    OK(cudaEventRecord(joined, side));
    OK(cudaStreamWaitEvent(stream, joined));
    sum<<<1, kCount, 0, stream>>>(total, a, b);
  });
  size_t edges, roots;
#if CUDART_VERSION >= 13000
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
#else
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, &edges));
#endif
  OK(cudaGraphGetRootNodes(graph, nullptr, &roots));
  CHECK(node_count(graph) == 4 && edges == 4 && roots == 1);

  // Launches of one executable are ordered, whatever their streams.
  const cudaGraphExec_t executable = instantiated(graph);
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaGraphLaunch(executable, side));
  OK(cudaGraphLaunch(executable, 0));
  add<<<1, kCount>>>(total, 100);
  CHECK(last_of(total) == 15 + 14 + 100);
}

template <class Mistake>
void spoils_a_capture(cudaError_t error, Mistake mistake) {
  cudaGraph_t graph;
  cudaStreamCaptureStatus status;
  OK(cudaStreamBeginCapture(stream, kGlobal));
  FAILS(error, mistake());
  OK(cudaStreamIsCapturing(stream, &status));
  CHECK(status == cudaStreamCaptureStatusInvalidated);
  FAILS(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(stream, &graph));
  CHECK(graph == nullptr);
  OK(cudaStreamSynchronize(stream));
}

void a_capture_has_rules() {
  int* values = zeros();
  void* memory;
  cudaGraph_t graph;
  constexpr cudaError_t kUnsupported = cudaErrorStreamCaptureUnsupported;
  spoils_a_capture(kUnsupported, [] { return cudaStreamSynchronize(stream); });
  spoils_a_capture(kUnsupported, [] { return cudaStreamQuery(stream); });
  spoils_a_capture(kUnsupported, [] { return cudaDeviceSynchronize(); });
  spoils_a_capture(kUnsupported, [&] { return cudaMalloc(&memory, 4); });
  spoils_a_capture(cudaErrorStreamCaptureImplicit,
                   [&] { return cudaMemcpy(&memory, values, 4, cudaMemcpyDeviceToHost); });
  spoils_a_capture(cudaErrorStreamCaptureImplicit, [&] {
    add<<<1, kCount>>>(values, 1);
    return cudaPeekAtLastError();
  });
  spoils_a_capture(cudaErrorCapturedEvent, [] {
    OK(cudaEventRecord(forked, stream));
    return cudaEventSynchronize(forked);
  });
  add<<<1, kCount, 0, side>>>(values, 0);
  OK(cudaEventRecord(joined, side));
  spoils_a_capture(cudaErrorStreamCaptureIsolation,
                   [] { return cudaStreamWaitEvent(stream, joined); });

  FAILS(kUnsupported, cudaStreamBeginCapture(cudaStreamLegacy, kGlobal));
  OK(cudaStreamBeginCapture(stream, kGlobal));
  OK(cudaEventRecord(forked, stream));
  OK(cudaStreamWaitEvent(side, forked));
  add<<<1, kCount, 0, side>>>(values, 1);
  FAILS(cudaErrorStreamCaptureUnjoined, cudaStreamEndCapture(stream, &graph));
  CHECK(last_of(values) == 0);

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  OK(cudaMalloc(&memory, 4));
  OK(cudaStreamEndCapture(stream, &graph));
  CHECK(node_count(graph) == 0);
}

void nodes_run_after_their_dependencies() {
  int *values = zeros(), *result = managed<int>(kCount), calls = 0;
  cudaGraph_t graph, child, clone;
  cudaGraphNode_t filled, empty, nested, to_symbol, from_symbol, called, found;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphCreate(&child, 0));
  add_kernel(child, {scale, values, 2}, add_kernel(child, {add, values, 1}));

  // The first node that is added is not the first that runs.
  const cudaGraphNode_t added = add_kernel(graph, {add, values, 10});
  const cudaMemsetParams fill = {values, 0, 1000, 4, kCount, 1};
  OK(cudaGraphAddMemsetNode(&filled, graph, nullptr, 0, &fill));
#if CUDART_VERSION >= 13000
  OK(cudaGraphAddDependencies(graph, &filled, &added, nullptr, 1));
#else
  OK(cudaGraphAddDependencies(graph, &filled, &added, 1));
#endif
  OK(cudaGraphAddEmptyNode(&empty, graph, &added, 1));
  OK(cudaGraphAddChildGraphNode(&nested, graph, &empty, 1, child));
  OK(cudaGraphDestroy(child));
  OK(cudaGraphAddMemcpyNodeToSymbol(&to_symbol, graph, &nested, 1, symbol, values, kBytes, 0,
                                    cudaMemcpyDeviceToDevice));
  OK(cudaGraphAddMemcpyNodeFromSymbol(&from_symbol, graph, &to_symbol, 1, result, symbol, kBytes, 0,
                                      cudaMemcpyDefault));
  const cudaHostNodeParams function = {count_call, &calls};
  OK(cudaGraphAddHostNode(&called, graph, &from_symbol, 1, &function));
  run(instantiated(graph));
  CHECK(result[kCount - 1] == 2022 && calls == 1);

  cudaKernelNodeParams launch;
  cudaMemsetParams fill_read;
  cudaGraphNodeType type;
  OK(cudaGraphKernelNodeGetParams(added, &launch));
  CHECK(launch.blockDim.x == kCount && *static_cast<int*>(launch.kernelParams[1]) == 10);
  OK(cudaGraphMemsetNodeGetParams(filled, &fill_read));
  CHECK(fill_read.value == 1000 && fill_read.width == kCount && fill_read.elementSize == 4);
  OK(cudaGraphNodeGetType(nested, &type));
  CHECK(type == cudaGraphNodeTypeGraph);

  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphNodeFindInClone(&found, added, clone));
  const KernelNode other(add, values, 20);
  OK(cudaGraphKernelNodeSetParams(found, &other.launch));
  OK(cudaGraphNodeFindInClone(&found, called, clone));
  OK(cudaGraphDestroyNode(found));
  run(instantiated(clone));
  CHECK(result[0] == 2042 && calls == 1 && node_count(graph) == node_count(clone) + 1);

  const cudaGraphNode_t twice[] = {added, added};
  FAILS(cudaErrorInvalidValue, cudaGraphAddEmptyNode(&empty, graph, twice, 2));
  FAILS(cudaErrorInvalidValue, cudaGraphAddEmptyNode(&empty, clone, &added, 1));
}

void event_nodes_order_other_streams() {
  int* values = zeros();
  cudaEvent_t before, after;
  cudaGraph_t graph;
  cudaGraphNode_t wait, recorded;
  OK(cudaEventCreate(&before));
  OK(cudaEventCreate(&after));
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddEventWaitNode(&wait, graph, nullptr, 0, before));
  const cudaGraphNode_t scaled = add_kernel(graph, {scale, values, 3}, wait);
  OK(cudaGraphAddEventRecordNode(&recorded, graph, &scaled, 1, after));
  const cudaGraphExec_t executable = instantiated(graph);
  add<<<1, kCount, 0, side>>>(values, 2);
  OK(cudaEventRecord(before, side));
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaStreamWaitEvent(side, after));
  add<<<1, kCount, 0, side>>>(values, 1);
  CHECK(last_of(values) == 7);
  float milliseconds = -1;
  OK(cudaEventElapsedTime(&milliseconds, before, after));
  CHECK(milliseconds >= 0);
}

void an_executable_can_be_updated() {
  int* values = zeros();
  const auto adding = [&](int amount, int times) {
    return captured([&] {
      for (int i = 0; i < times; ++i) add<<<1, kCount, 0, stream>>>(values, amount);
    });
  };
  const cudaGraph_t graph = adding(1, 1);
  const cudaGraphExec_t executable = instantiated(graph);
  cudaGraphExecUpdateResultInfo outcome;
  OK(cudaGraphExecUpdate(executable, adding(7, 1), &outcome));
  run(executable);
  CHECK(outcome.result == cudaGraphExecUpdateSuccess && last_of(values) == 7);

  FAILS(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(executable, adding(1, 2), &outcome));
  CHECK(outcome.result == cudaGraphExecUpdateErrorTopologyChanged);
  const cudaGraph_t filling = captured([&] { OK(cudaMemsetAsync(values, 0, kBytes, stream)); });
  FAILS(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(executable, filling, &outcome));
  CHECK(outcome.result == cudaGraphExecUpdateErrorNodeTypeChanged);

  cudaGraphNode_t node;
  size_t count = 1;
  OK(cudaGraphGetNodes(graph, &node, &count));
  const KernelNode tripling(scale, values, 3);
  OK(cudaGraphExecKernelNodeSetParams(executable, node, &tripling.launch));
  run(executable);
  OK(cudaGraphNodeSetEnabled(executable, node, 0));
  run(executable);
  CHECK(last_of(values) == 21);
  run(instantiated(graph));
  CHECK(last_of(values) == 22);
}

void an_update_pairs_nodes_by_their_edges() {
  int* values = zeros();
  cudaGraphNode_t first_of_old;
  const auto chain = [&](int amount, int factor, bool is_made_backwards, cudaGraphNode_t* first) {
    cudaGraph_t graph;
    cudaGraphNode_t second;
    const KernelNode adding(add, values, amount), scaling(scale, values, factor);
    OK(cudaGraphCreate(&graph, 0));
    if (is_made_backwards) OK(cudaGraphAddKernelNode(&second, graph, nullptr, 0, &scaling.launch));
    OK(cudaGraphAddKernelNode(first, graph, nullptr, 0, &adding.launch));
    if (!is_made_backwards) OK(cudaGraphAddKernelNode(&second, graph, nullptr, 0, &scaling.launch));
    OK(cudaGraphAddDependencies(graph, first, &second, nullptr, 1));
    return graph;
  };
  const cudaGraphExec_t executable = instantiated(chain(1, 2, false, &first_of_old));
  cudaGraphNode_t first_of_new;
  cudaGraphExecUpdateResultInfo outcome;
  OK(cudaGraphExecUpdate(executable, chain(3, 5, true, &first_of_new), &outcome));
  run(executable);
  CHECK(last_of(values) == 15);
  OK(cudaGraphNodeSetEnabled(executable, first_of_old, 0));
  run(executable);
  CHECK(last_of(values) == 75);
}

void nodes_allocate_and_free() {
  int *result = zeros(), *scratch, *kept;
  const cudaGraphExec_t temporary = instantiated(captured([&] {
    OK(cudaMallocAsync(&scratch, kBytes, stream));
    OK(cudaMemsetAsync(scratch, 0, kBytes, stream));
    add<<<1, kCount, 0, stream>>>(scratch, 4);
    sum<<<1, kCount, 0, stream>>>(result, result, scratch);
    OK(cudaFreeAsync(scratch, stream));
  }));
  for (int round = 0; round < 3; ++round) OK(cudaGraphLaunch(temporary, stream));
  CHECK(last_of(result) == 12);

  const cudaGraph_t graph = captured([&] {
    OK(cudaMallocAsync(&kept, kBytes, stream));
    OK(cudaMemcpyAsync(kept, result, kBytes, cudaMemcpyDeviceToDevice, stream));
  });
  cudaGraphExec_t lasting = instantiated(graph);
  run(lasting);
  FAILS(cudaErrorInvalidValue, cudaGraphLaunch(lasting, stream));
  OK(cudaFreeAsync(kept, stream));
  run(lasting);
  OK(cudaFree(kept));
  OK(cudaGraphExecDestroy(lasting));
  lasting = instantiated(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  run(lasting);
  run(lasting);
  OK(cudaGraphExecDestroy(lasting));
  OK(cudaGraphDestroy(graph));
  CHECK(last_of(kept) == 12);
  OK(cudaFree(kept));
}

int main() {
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamCreate(&side));
  OK(cudaEventCreate(&forked));
  OK(cudaEventCreate(&joined));
  a_capture_runs_only_at_each_launch();
  events_fork_and_join_a_capture();
  a_capture_has_rules();
  nodes_run_after_their_dependencies();
  event_nodes_order_other_streams();
  an_executable_can_be_updated();
  an_update_pairs_nodes_by_their_edges();
  nodes_allocate_and_free();
  return finish();
}
