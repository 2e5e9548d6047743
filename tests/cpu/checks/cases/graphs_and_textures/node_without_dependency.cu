#include "common.h"

CASE(node_without_dependency) {
  int* values = on_device(32);
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphCreate(&graph, 0);
  const cudaMemsetParams clear = {values, 0, 0, 4, 32, 1};
  void* arguments[] = {&values};
  const cudaKernelNodeParams kernel = {(void*)fill, 1, 32, 0, arguments};
  cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &clear);   // other
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel);  // found: race between a graph's nodes
  launch(graph, 0);
}
