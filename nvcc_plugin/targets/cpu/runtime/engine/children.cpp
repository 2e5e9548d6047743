#include "children.h"

#include "block.h"

namespace nvcc_plugin::engine {
namespace {

constexpr uintptr_t kTailLaunchStream = 3;  // cudaStreamTailLaunch: after all other children.

struct ChildQueue {
  struct Entry {
    const Grid* parent;
    const Block* launcher;
    Child* child;
  };

  Mutex mutex;
  Vector<Entry> entries;
};

}  // namespace

void queue_child(Child* child) {
  ChildQueue& queue = singleton<ChildQueue>();
  Lock lock(queue.mutex);
  queue.entries.push_back({&current_block->grid(), current_block, child});
}

Vector<Child*> take_children(const Grid& parent) {
  const Block* launcher =
      current_block && &current_block->grid() == &parent ? current_block : nullptr;
  ChildQueue& queue = singleton<ChildQueue>();
  Lock lock(queue.mutex);
  Vector<Child*> taken, tails;
  size_t kept = 0;
  for (const ChildQueue::Entry& entry : queue.entries) {
    const bool is_tail =
        reinterpret_cast<uintptr_t>(entry.child->configuration.stream) == kTailLaunchStream;
    if (entry.parent == &parent && (!launcher || (entry.launcher == launcher && !is_tail))) {
      (is_tail ? tails : taken).push_back(entry.child);
    } else {
      queue.entries[kept++] = entry;
    }
  }
  queue.entries.resize(kept);
  taken.append(tails.begin(), tails.end());
  return taken;
}

}  // namespace nvcc_plugin::engine
