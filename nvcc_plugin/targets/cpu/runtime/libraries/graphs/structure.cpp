// Making and destroying graphs, and asking about or changing their edges.
#include "graph.h"

using namespace nvcc_plugin::graphs;

namespace {

using NodeHandles = std::vector<cudaGraphNode_t>;

// With no array it gives the count. Otherwise it fills the array, and says how much of it is used.
cudaError_t answer_list(GraphCall& call, const NodeHandles& found, cudaGraphNode_t* nodes,
                        size_t* count) {
  if (!call.require(count).ok()) return call;
  for (size_t index = 0; nodes && index < *count; ++index) {
    nodes[index] = index < found.size() ? found[index] : nullptr;
  }
  if (!nodes || found.size() < *count) *count = found.size();
  return call;
}

template <class Test>
NodeHandles nodes_where(const Graph* graph, Test holds) {
  NodeHandles found;
  for (size_t index = 0; graph && index < graph->nodes.size(); ++index) {
    if (holds(*graph->nodes[index])) found.push_back(graph->nodes[index]->handle);
  }
  return found;
}

// All the edges change, or none.
cudaError_t change_edges(GraphCall& call, const Graph* graph, const cudaGraphNode_t* from,
                         const cudaGraphNode_t* to, size_t count, bool adds) {
  call.require(count == 0 || (from && to));
  std::map<Node*, std::vector<Node*>> before;
  for (size_t index = 0; call.ok() && index < count; ++index) {
    Node *const first = call.node_in(graph, from[index]), *const second =
                                                              call.node_in(graph, to[index]);
    call.require(first != second, cudaErrorInvalidValue, "A node cannot depend on itself.");
    call.require(second && contains(second->dependencies, first) != adds, cudaErrorInvalidValue,
                 adds ? "That edge exists already." : "There is no such edge.");
    if (!call.ok()) break;
    before.emplace(second, second->dependencies);
    adds ? second->dependencies.push_back(first) : erase_first(second->dependencies, first);
  }
  if (call.ok()) return call;
  for (const auto& [node, dependencies] : before) node->dependencies = dependencies;
  return call;
}

void require_capture_ended(GraphCall& call, const Graph* graph) {
  call.require(graph && !graph->is_being_captured, cudaErrorIllegalState,
               "The graph is still being captured.");
}

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  GraphCall call(__func__);
  if (call.require(graph && flags == 0).ok()) *graph = (new Graph)->handle;
  return call;
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle) {
  GraphCall call(__func__);
  Graph* const graph = call.graph(handle);
  require_capture_ended(call, graph);
  call.require(graph && !graph->is_child, cudaErrorInvalidValue,
               "A child graph belongs to its node.");
  if (call.ok()) delete graph;
  return call;
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t handle) {
  GraphCall call(__func__);
  const Graph* const graph = call.graph_without_memory_nodes(handle);
  if (call.require(clone).ok()) *clone = graph->clone().release()->handle;
  return call;
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* found, cudaGraphNode_t original,
                                     cudaGraph_t handle) {
  GraphCall call(__func__);
  const Graph* const clone = call.graph(handle);
  const Node* const node = call.node(original) ? clone->clone_of(original) : nullptr;
  call.require(node, cudaErrorInvalidValue, "The graph has no clone of that node.");
  return node ? call.answer(found, node->handle) : call;
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle) {
  GraphCall call(__func__);
  Node* const node = call.node(handle);
  Graph* const graph = node ? call.graph_without_memory_nodes(node->graph->handle) : nullptr;
  require_capture_ended(call, graph);
  if (!call.ok()) return call;
  const size_t index = node->index;
  for (const auto& other : graph->nodes) {
    erase_first(other->dependencies, node);
    other->index -= other->index > index;
  }
  graph->nodes.erase(graph->nodes.begin() + index);
  return call;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  GraphCall call(__func__);
  const auto is_any = [](const Node&) { return true; };
  return answer_list(call, nodes_where(call.graph(graph), is_any), nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  GraphCall call(__func__);
  const auto is_root = [](const Node& node) { return node.dependencies.empty(); };
  return answer_list(call, nodes_where(call.graph(graph), is_root), nodes, count);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t handle, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              size_t* count) {
  GraphCall call(__func__);
  const Graph* const graph = call.graph(handle);
  if (!call.require(count && !from == !to).ok()) return call;
  NodeHandles starts, ends;
  for (const auto& node : graph->nodes) {
    for (const Node* dependency : node->dependencies) {
      starts.push_back(dependency->handle);
      ends.push_back(node->handle);
    }
  }
  size_t capacity = *count;
  answer_list(call, starts, from, &capacity);
  return answer_list(call, ends, to, count);
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t handle, cudaGraphNodeType* type) {
  GraphCall call(__func__);
  const Node* const node = call.node(handle);
  return node ? call.answer(type, node->work.type) : call;
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t handle, cudaGraphNode_t* nodes,
                                         size_t* count) {
  GraphCall call(__func__);
  const Node* const node = call.node(handle);
  if (!node) return call;
  NodeHandles found;
  for (const Node* dependency : node->dependencies) found.push_back(dependency->handle);
  return answer_list(call, found, nodes, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t handle, cudaGraphNode_t* nodes,
                                           size_t* count) {
  GraphCall call(__func__);
  Node* const node = call.node(handle);
  if (!node) return call;
  const auto depends = [node](const Node& other) { return contains(other.dependencies, node); };
  return answer_list(call, nodes_where(node->graph, depends), nodes, count);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, size_t count) {
  GraphCall call(__func__);
  return change_edges(call, call.graph(graph), from, to, count, true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, size_t count) {
  GraphCall call(__func__);
  return change_edges(call, call.graph_without_memory_nodes(graph), from, to, count, false);
}
