// Does the same random things to the runtime's containers and to the standard library's.
#include <algorithm>
#include <cassert>
#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "containers/map.cpp"
#include "containers/vector.h"

using nvcc_plugin::Map;
using nvcc_plugin::Vector;

constexpr int kSteps = 20000;

std::mt19937 engine;

size_t below(size_t bound) { return engine() % bound; }

int number() { return below(300); }

// Some are held within the string, which then points into itself, and some on the heap.
std::string text() { return std::string(below(40), 'a' + below(26)); }

template <class T>
void compare_vectors(T (*make)()) {
  Vector<T> ours = {T(), T()};
  std::vector<T> theirs(2);
  for (int step = 0; step < kSteps; ++step) {
    const size_t first = below(theirs.size() + 1), last = first + below(theirs.size() - first + 1);
    const T values[] = {make(), make(), make()};
    switch (below(10)) {
      case 0:
        ours.insert(ours.begin() + first, values[0]);
        theirs.insert(theirs.begin() + first, values[0]);
        break;
      case 1:
        assert(ours.erase(ours.begin() + first, ours.begin() + last) == ours.begin() + first);
        theirs.erase(theirs.begin() + first, theirs.begin() + last);
        break;
      case 2:
        ours.resize(first + last);
        theirs.resize(first + last);
        break;
      case 3:
        if (!theirs.empty()) ours.push_back(ours.front()), theirs.push_back(theirs.front());
        break;
      case 4:
        if (!theirs.empty()) ours.pop_back(), theirs.pop_back();
        break;
      case 5: {
        Vector<T> copy = ours;  // It is full, so the next step may have to grow it.
        ours = Vector<T>(1);
        ours = copy;
        ours = std::move(copy);
        break;
      }
      default:
        ours.append(values, values + 3);
        theirs.insert(theirs.end(), values, values + 3);
    }
    assert(std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end()));
  }
}

void compare_maps() {
  Map<int, std::string> ours;
  std::map<int, std::string> theirs;
  const auto agree = [&](auto our, auto their) {
    if (our == ours.end() || their == theirs.end())
      return our == ours.end() && their == theirs.end();
    return our->first == their->first && our->second == their->second;
  };
  for (int step = 0; step < kSteps; ++step) {
    const int key = number();
    const std::string value = text();
    switch (below(6)) {
      case 0:
        assert(ours.erase(key) == theirs.erase(key));
        break;
      case 1:
        ours.erase(ours.lower_bound(key), ours.upper_bound(key + 2));
        theirs.erase(theirs.lower_bound(key), theirs.upper_bound(key + 2));
        break;
      case 2:
        assert(ours.insert(key, value).second == theirs.try_emplace(key, value).second);
        break;
      case 3: {
        Map<int, std::string> moved = std::move(ours);
        ours[key] = value;
        ours = std::move(moved);
        if (below(200) == 0) ours.clear(), theirs.clear();
        break;
      }
      default:
        ours[key] = theirs[key] = value;
    }
    const int sought = number();
    assert(ours.size() == theirs.size() && ours.count(sought) == theirs.count(sought));
    assert(agree(ours.find(sought), theirs.find(sought)));
    assert(agree(ours.upper_bound(sought), theirs.upper_bound(sought)));
    auto our = ours.lower_bound(sought);
    auto their = theirs.lower_bound(sought);
    assert(agree(our, their) && (our == ours.begin()) == (their == theirs.begin()));
    if (our != ours.begin()) assert(agree(--our, --their));
  }
}

struct CountingKey {
  static inline int comparisons;
  int value;

  bool operator<(CountingKey other) const { return ++comparisons, value < other.value; }
};

void check_that_sorted_keys_stay_shallow() {
  Map<CountingKey, int> map;
  for (int key = 0; key < kSteps; ++key) map[{key}] = key;
  CountingKey::comparisons = 0;
  for (int key = 0; key < kSteps; ++key) assert(map.find({key})->second == key);
  assert(CountingKey::comparisons < 30 * kSteps);
}

int main() {
  compare_vectors(number);
  compare_vectors(text);
  compare_maps();
  check_that_sorted_keys_stay_shallow();
  puts("agreed");
}
