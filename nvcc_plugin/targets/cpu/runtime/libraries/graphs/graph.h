// Graphs, their nodes, and the handles by which a program names them.
#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "api/call.h"
#include "engine/queue.h"
#include "nvcc_plugin/api/graphs.h"

namespace nvcc_plugin::graphs {

struct Graph;
class Reservation;

// What a node does.
struct Work {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  std::shared_ptr<const engine::Command> command;  // Each launch issues a copy of it.
  std::shared_ptr<Graph> child;
  cudaEvent_t event = nullptr;
  void* memory = nullptr;  // What it allocates or frees.
  std::shared_ptr<const Reservation> reservation;
  std::shared_ptr<const cudaMemcpy3DParms> given_copy;
};

// Takes a command over, and notes the line that is making it.
std::shared_ptr<const engine::Command> kept(engine::Command* command);

uintptr_t unused_handle();

// A handle is a number that is never used twice, so a stale or made-up one is always recognised.
template <class Self, class Handle>
class Registered {
 public:
  Registered() { engine::singleton<Table>()[handle] = this; }
  Registered(const Registered&) = delete;
  ~Registered() { engine::singleton<Table>().erase(handle); }

  static Self* find(Handle wanted) {
    const Table& table = engine::singleton<Table>();
    const auto found = table.find(wanted);
    return found == table.end() ? nullptr : static_cast<Self*>(found->second);
  }

  const Handle handle = reinterpret_cast<Handle>(unused_handle());

 private:
  using Table = std::map<Handle, Registered*>;
};

struct Node : Registered<Node, cudaGraphNode_t> {
  Graph* graph = nullptr;
  size_t index = 0;  // Among its graph's nodes.
  Work work;
  std::vector<Node*> dependencies;
  cudaGraphNode_t original = nullptr;  // The node of which it is a clone.
  bool is_enabled = true;
};

struct Graph : Registered<Graph, cudaGraph_t> {
  Node& add(Work work, std::vector<Node*> dependencies);
  std::unique_ptr<Graph> clone() const;
  Node* clone_of(cudaGraphNode_t original) const;
  bool has_memory_nodes() const;

  // Each node after its dependencies. Those on a cycle, or behind one, are left out.
  std::vector<const Node*> in_order() const;

  std::vector<std::unique_ptr<Node>> nodes;  // As they were added.
  bool is_child = false;
  bool is_being_captured = false;
  cudaGraphExec_t latest_executable = nullptr;
};

// Holds the lock on all graphs and captures.
class GraphsLock : engine::Lock<engine::Mutex> {
 public:
  GraphsLock();
};

// One call of the graphs' API. Each look-up gives nothing if the call has failed, then or earlier.
class GraphCall : public api::Call {
 public:
  using Call::Call;

  Graph* graph(cudaGraph_t handle);
  Graph* graph_without_memory_nodes(cudaGraph_t handle);
  Node* node(cudaGraphNode_t handle);
  Node* node(cudaGraphNode_t handle, cudaGraphNodeType type);
  Node* node_in(const Graph* graph, cudaGraphNode_t handle);
  std::vector<Node*> nodes_in(const Graph* graph, const cudaGraphNode_t* handles, size_t count);

  cudaError_t add_node(cudaGraphNode_t* added, cudaGraph_t graph,
                       const cudaGraphNode_t* dependencies, size_t count, const Work& work);

 private:
  GraphsLock lock_;
};

template <class Item>
bool contains(const std::vector<Item>& items, const Item& wanted) {
  for (const Item& item : items) {
    if (item == wanted) return true;
  }
  return false;
}

template <class Item>
void erase_first(std::vector<Item>& items, const Item& unwanted) {
  for (auto each = items.begin(); each != items.end(); ++each) {
    if (*each == unwanted) return void(items.erase(each));
  }
}

}  // namespace nvcc_plugin::graphs
