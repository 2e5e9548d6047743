// Changing an executable graph, which keeps its shape.
#include "api/transfer.h"
#include "executable.h"

using namespace nvcc_plugin;
using namespace nvcc_plugin::graphs;

namespace {

struct Difference {
  cudaGraphExecUpdateResultInfo outcome = {};
  const char* detail = nullptr;
};

bool changes_direction(const Work& old, const Work& given) {
  if (old.type != cudaGraphNodeTypeMemcpy) return false;
  const api::Movement &before = static_cast<const api::TransferCommand&>(*old.command).movement,
                      &after = static_cast<const api::TransferCommand&>(*given.command).movement;
  return before.direction != after.direction && before.direction != cudaMemcpyDefault &&
         after.direction != cudaMemcpyDefault;
}

Difference difference(const Graph& old, const Graph& given);

Difference difference(const Work& old, const Work& given, cudaGraphNode_t node) {
  if (old.type != given.type) {
    return {{cudaGraphExecUpdateErrorNodeTypeChanged, node}, "A node's type cannot change."};
  }
  if (changes_direction(old, given)) {
    return {{cudaGraphExecUpdateErrorParametersChanged, node}, "A copy's direction cannot change."};
  }
  return old.child ? difference(*old.child, *given.child) : Difference();
}

// CUDA pairs the nodes of two graphs by their places in this order. It begins with those that
// nothing depends on, as they were added, and then follows each node's dependencies in turn.
struct Pairing {
  explicit Pairing(const Graph& graph) : place_of(graph.nodes.size(), kNowhere) {
    std::vector<char> has_dependent(graph.nodes.size());
    for (const auto& node : graph.nodes) {
      for (const Node* dependency : node->dependencies) has_dependent[dependency->index] = true;
    }
    for (const auto& node : graph.nodes) {
      if (!has_dependent[node->index]) add(node.get());
    }
    for (size_t place = 0; place < nodes.size(); ++place) {
      for (Node* dependency : nodes[place]->dependencies) add(dependency);
    }
    for (const auto& node : graph.nodes) add(node.get());  // Those that lead only to a cycle.
  }

  void add(Node* node) {
    if (place_of[node->index] != kNowhere) return;
    place_of[node->index] = nodes.size();
    nodes.push_back(node);
  }

  static constexpr size_t kNowhere = ~size_t{0};

  std::vector<Node*> nodes;
  std::vector<size_t> place_of;  // By a node's index.
};

Difference difference(const Graph& old_graph, const Graph& given_graph) {
  constexpr auto kTopology = cudaGraphExecUpdateErrorTopologyChanged;
  if (old_graph.nodes.size() != given_graph.nodes.size())
    return {{kTopology}, "The number of nodes cannot change."};
  const char* const edges = "A node's dependencies, and their order, cannot change.";
  const Pairing old(old_graph), given(given_graph);
  for (const auto& node : given_graph.nodes) {
    const Node& paired = *old.nodes[given.place_of[node->index]];
    if (paired.dependencies.size() != node->dependencies.size())
      return {{kTopology, node->handle}, edges};
    for (size_t edge = 0; edge < node->dependencies.size(); ++edge) {
      const Node& from = *node->dependencies[edge];
      if (given.place_of[from.index] != old.place_of[paired.dependencies[edge]->index])
        return {{kTopology, node->handle, from.handle}, edges};
    }
  }
  for (const auto& node : given_graph.nodes) {
    const Node& paired = *old.nodes[given.place_of[node->index]];
    const Difference found = difference(paired.work, node->work, node->handle);
    if (found.detail) return found;
  }
  return {};
}

void assign(Graph& old_graph, const Graph& given_graph);

void assign(Node& node, const Work& work) {
  work.child ? assign(*node.work.child, *work.child) : void(node.work = work);
}

void assign(Graph& old_graph, const Graph& given_graph) {
  const Pairing old(old_graph), given(given_graph);
  for (size_t place = 0; place < old.nodes.size(); ++place) {
    assign(*old.nodes[place], given.nodes[place]->work);
  }
}

Node* node_to_update(GraphCall& call, Executable* executable, cudaGraphNode_t handle) {
  Node* const node = call.node(handle) ? executable->graph->clone_of(handle) : nullptr;
  call.require(node, cudaErrorInvalidValue, "The node was not in the graph that was instantiated.");
  return node;
}

Node* node_to_switch(GraphCall& call, Executable* executable, cudaGraphNode_t handle) {
  Node* const node = node_to_update(call, executable, handle);
  call.require(node && node->work.type <= cudaGraphNodeTypeMemset, cudaErrorInvalidValue,
               "Only a kernel, a copy or a fill can be disabled.");
  return call.ok() ? node : nullptr;
}

}  // namespace

cudaError_t graphs::update_node(GraphCall& call, cudaGraphExec_t handle, cudaGraphNode_t original,
                                const Work& work) {
  Executable* const executable = find_executable(call, handle);
  Node* const node = node_to_update(call, executable, original);
  if (!node) return call;
  const char* const objection = difference(node->work, work, original).detail;
  if (!call.require(!objection, cudaErrorInvalidValue, objection).ok()) return call;
  assign(*node, work);
  executable->plan.reset();
  return call;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t source,
                                cudaGraphExecUpdateResultInfo* outcome) {
  GraphCall call(__func__);
  call.require(outcome);
  if (outcome) *outcome = {cudaGraphExecUpdateError};
  Executable* const executable = find_executable(call, handle);
  const Graph* const graph = call.graph(source);
  if (!graph) return call;
  const Difference found = difference(*executable->graph, *graph);
  *outcome = found.outcome;
  if (!call.require(!found.detail, cudaErrorGraphExecUpdateFailure, found.detail).ok()) return call;
  assign(*executable->graph, *graph);
  executable->plan.reset();
  return call;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t handle, cudaGraphNode_t original,
                                    unsigned is_enabled) {
  GraphCall call(__func__);
  Executable* const executable = find_executable(call, handle);
  if (Node* node = node_to_switch(call, executable, original)) {
    node->is_enabled = is_enabled;
    executable->plan.reset();
  }
  return call;
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t handle, cudaGraphNode_t original,
                                    unsigned* is_enabled) {
  GraphCall call(__func__);
  const Node* const node = node_to_switch(call, find_executable(call, handle), original);
  return node ? call.answer(is_enabled, node->is_enabled) : call;
}
