#pragma once

#include "../cases.h"

__global__ void fill(int* values) { values[threadIdx.x] = 1; }
__global__ void copy(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x]; }

void begin(cudaStream_t stream) { cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal); }

void launch(cudaGraph_t graph, cudaStream_t stream) {
  cudaGraphExec_t executable;
  REQUIRE(cudaGraphInstantiate(&executable, graph, 0) == cudaSuccess);
  cudaGraphLaunch(executable, stream);
}

void end_and_launch(cudaStream_t stream) {
  cudaGraph_t graph;
  cudaStreamEndCapture(stream, &graph);
  launch(graph, stream);
}

void order(cudaStream_t first, cudaStream_t second) {
  cudaEvent_t event;
  cudaEventCreate(&event);
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event);
}

cudaTextureObject_t texture_on(int* values, size_t count) {
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {values, cudaCreateChannelDesc<int>(), count * sizeof(int)};
  const cudaTextureDesc settings = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &settings, nullptr);
  return texture;
}

__global__ void fetch(int* to, cudaTextureObject_t from) {
  to[threadIdx.x] = tex1Dfetch<int>(from, threadIdx.x);  // found by texture_*: out-of-bounds read
}
