// What the runtime needs of std::map and std::set, for the reason in vector.h. All instances share
// one tree, so each adds little more than its search.
#pragma once

#include <stddef.h>

namespace nvcc_plugin {

// A treap, whose nodes also form a ring in the order of their keys. It knows nothing of the keys.
class Tree {
 public:
  struct Node {
    Node* children[2];
    Node* parent;
    Node* previous;
    Node* next;
  };

  Tree() { forget_nodes(); }
  Tree(Tree&& other) noexcept { take_nodes(other); }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

 protected:
  Node* root() const { return end_.children[0]; }
  Node* end_node() const { return const_cast<Node*>(&end_); }

  void link(Node* node, Node* before);
  void unlink(Node* node);
  void take_nodes(Tree& other);

  void forget_nodes() {
    end_ = {{nullptr, nullptr}, nullptr, &end_, &end_};
    size_ = 0;
  }

 private:
  Node end_;  // Follows every key, so the root is its left child.
  size_t size_;
};

// An entry stays where it is until it is erased.
template <class Key, class Value>
class Map : public Tree {
 public:
  struct Entry {
    const Key first;
    Value second;
  };

 private:
  struct EntryNode : Node {
    Entry entry;
  };

 public:
  struct Iterator {
    Node* node;

    Entry& operator*() const { return static_cast<EntryNode*>(node)->entry; }
    Entry* operator->() const { return &static_cast<EntryNode*>(node)->entry; }
    Iterator& operator++() { return node = node->next, *this; }
    Iterator& operator--() { return node = node->previous, *this; }
    bool operator==(Iterator other) const { return node == other.node; }
    bool operator!=(Iterator other) const { return node != other.node; }
  };

  Map() = default;
  Map(Map&&) = default;
  ~Map() { clear(); }

  Map& operator=(Map&& other) noexcept {
    clear();
    take_nodes(other);
    return *this;
  }

  Iterator begin() const { return {end_node()->next}; }
  Iterator end() const { return {end_node()}; }

  Iterator lower_bound(const Key& key) const {
    Node* bound = end_node();
    for (Node* node = root(); node;) {
      const bool is_less = static_cast<EntryNode*>(node)->entry.first < key;
      if (!is_less) bound = node;
      node = node->children[is_less];
    }
    return {bound};
  }

  Iterator upper_bound(const Key& key) const {
    Node* const bound = lower_bound(key).node;
    return {holds(bound, key) ? bound->next : bound};
  }

  Iterator find(const Key& key) const {
    Node* const bound = lower_bound(key).node;
    return {holds(bound, key) ? bound : end_node()};
  }

  bool count(const Key& key) const { return holds(lower_bound(key).node, key); }

  Value& operator[](const Key& key) {
    Node* const bound = lower_bound(key).node;
    return static_cast<EntryNode*>(holds(bound, key) ? bound : add(key, bound))->entry.second;
  }

  struct Insertion {
    Iterator first;
    bool second;
  };

  // An entry that is there already keeps its value. The second member says whether it is new.
  Insertion insert(const Key& key, const Value& value = {}) {
    Node* const bound = lower_bound(key).node;
    if (holds(bound, key)) return {{bound}, false};
    const Iterator added = {add(key, bound)};
    added->second = value;
    return {added, true};
  }

  __attribute__((noinline)) Iterator erase(Iterator at) {
    Node* const next = at.node->next;
    unlink(at.node);
    delete static_cast<EntryNode*>(at.node);
    return {next};
  }

  void erase(Iterator first, Iterator last) {
    while (first != last) first = erase(first);
  }

  bool erase(const Key& key) {
    const Iterator at = lower_bound(key);
    return holds(at.node, key) && (erase(at), true);
  }

  void clear() {
    if (!empty()) delete_nodes();
  }

 private:
  bool holds(Node* bound, const Key& key) const {
    return bound != end_node() && !(key < static_cast<EntryNode*>(bound)->entry.first);
  }

  __attribute__((noinline)) Node* add(Key key, Node* before) {
    Node* const node = new EntryNode{{}, {key, Value()}};
    link(node, before);
    return node;
  }

  __attribute__((noinline)) void delete_nodes() {
    for (Node *node = end_node()->next, *next; node != end_node(); node = next) {
      next = node->next;
      delete static_cast<EntryNode*>(node);
    }
    forget_nodes();
  }
};

struct NoValue {};

template <class Key>
using Set = Map<Key, NoValue>;

}  // namespace nvcc_plugin
