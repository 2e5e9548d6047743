#include "map.h"

#include <stdint.h>

namespace nvcc_plugin {
namespace {

using Node = Tree::Node;

// As good as random, which keeps the tree shallow in whatever order the keys come.
uint64_t priority_of(const Node* node) {
  const uint64_t mixed = reinterpret_cast<uintptr_t>(node) * 0x9E3779B97F4A7C15;
  return (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93;
}

void adopt(Node* parent, bool side, Node* child) {
  parent->children[side] = child;
  if (child) child->parent = parent;
}

bool side_of(const Node* node) { return node->parent->children[1] == node; }

void rotate_up(Node* node) {
  Node* const parent = node->parent;
  const bool side = side_of(node);
  adopt(parent->parent, side_of(parent), node);
  adopt(parent, side, node->children[!side]);
  adopt(node, !side, parent);
}

}  // namespace

void Tree::link(Node* node, Node* before) {
  Node* const after = before->previous;
  *node = {{nullptr, nullptr}, nullptr, after, before};
  after->next = before->previous = node;
  // Of two neighbours, one has no child on the side of the other.
  before->children[0] ? adopt(after, 1, node) : adopt(before, 0, node);
  while (node->parent != &end_ && priority_of(node) > priority_of(node->parent)) rotate_up(node);
  ++size_;
}

void Tree::unlink(Node* node) {
  Node** const children = node->children;
  while (children[0] && children[1]) {
    rotate_up(children[priority_of(children[1]) > priority_of(children[0])]);
  }
  adopt(node->parent, side_of(node), children[!children[0]]);
  node->previous->next = node->next;
  node->next->previous = node->previous;
  --size_;
}

void Tree::take_nodes(Tree& other) {
  if (other.empty()) return forget_nodes();
  end_ = other.end_;
  size_ = other.size_;
  root()->parent = end_.previous->next = end_.next->previous = &end_;
  other.forget_nodes();
}

}  // namespace nvcc_plugin
