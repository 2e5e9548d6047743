#include "plan.h"

namespace nvcc_plugin::graphs {
namespace {

void issue_work(const Work& work, engine::Stream branch, unsigned launch) {
  if (work.command) {
    engine::Command* const command = work.command->copy();
    command->graph_launch = launch;
    engine::enqueue(branch, command);
  } else if (work.type == cudaGraphNodeTypeWaitEvent) {
    engine::make_stream_wait(branch, api::id_of(work.event));
  } else if (work.type == cudaGraphNodeTypeEventRecord) {
    if (engine::capturer()) engine::capturer()->forget_event(api::id_of(work.event));
    api::record_event(work.event, branch);
  }
}

}  // namespace

std::vector<size_t> Plan::add_graph(const Graph& graph, const std::vector<size_t>& entry) {
  const std::vector<const Node*> ordered = graph.in_order();
  if (ordered.size() < graph.nodes.size()) return is_complete_ = false, entry;
  std::vector<size_t> step_of(ordered.size());
  for (const Node* node : ordered) {
    std::vector<size_t> after;
    for (const Node* dependency : node->dependencies) after.push_back(step_of[dependency->index]);
    if (after.empty()) after = entry;
    if (node->work.child) after = add_graph(*node->work.child, after);
    const bool is_idle = node->work.child || !node->is_enabled;
    step_of[node->index] = add_step(is_idle ? Work() : node->work, after);
    note_memory(node->work);
  }
  return ordered.empty() ? entry : step_of;
}

// A branch goes on only with a step that depends on its last, so it orders nothing of itself.
size_t Plan::add_step(const Work& work, const std::vector<size_t>& after) {
  size_t branch = last_steps_.size();
  for (const size_t earlier : after) {
    const size_t its_branch = steps_[earlier].branch;
    if (last_steps_[its_branch] == earlier && its_branch < branch) branch = its_branch;
  }
  if (branch == last_steps_.size()) last_steps_.push_back(0);
  steps_.push_back({work, after, branch});
  return last_steps_[branch] = steps_.size() - 1;
}

void Plan::note_memory(const Work& work) {
  if (work.type == cudaGraphNodeTypeMemAlloc) return kept_allocations_.push_back(work.memory);
  if (work.memory) erase_first(kept_allocations_, work.memory);
}

engine::Frontier Plan::issue(engine::Stream stream, engine::Frontier earlier) const {
  static unsigned launches;
  const unsigned launch = __atomic_add_fetch(&launches, 1, __ATOMIC_RELAXED);
  earlier.add(engine::work_before(stream));
  std::vector<engine::Frontier> done;
  for (const Step& step : steps_) {
    const engine::Stream branch = engine::branch_of(stream, step.branch);
    if (step.after.empty()) engine::make_stream_wait(branch, earlier);
    for (const size_t each : step.after) engine::make_stream_wait(branch, done[each]);
    issue_work(step.work, branch, launch);
    done.push_back(engine::work_before(branch));
  }
  engine::Frontier issued;
  for (const size_t step : last_steps_) issued.add(done[step]);
  engine::make_stream_wait(stream, issued);
  return issued;
}

}  // namespace nvcc_plugin::graphs
