// What the runtime needs of std::vector. The first cell on a machine waits for the runtime's build,
// half of which went into instances of the standard containers. These are few and small functions.
#pragma once

#include <stddef.h>
#include <string.h>

#include <initializer_list>
#include <new>
#include <type_traits>
#include <utility>

namespace nvcc_plugin {

template <class T>
class Vector {
 public:
  using value_type = T;

  Vector() = default;
  explicit Vector(size_t count) { resize(count); }
  Vector(std::initializer_list<T> values) { append(values.begin(), values.end()); }
  Vector(const Vector& other) { append(other.begin(), other.end()); }
  Vector(Vector&& other) noexcept { swap(other); }

  Vector& operator=(const Vector& other) {
    if (this == &other) return *this;
    clear();
    append(other.begin(), other.end());
    return *this;
  }

  Vector& operator=(Vector&& other) noexcept {
    Vector(static_cast<Vector&&>(other)).swap(*this);
    return *this;
  }

  ~Vector() {
    clear();
    if (begin_) ::operator delete(begin_);
  }

  size_t size() const { return end_ - begin_; }
  bool empty() const { return begin_ == end_; }
  T* data() { return begin_; }
  T* begin() { return begin_; }
  T* end() { return end_; }
  T& back() { return end_[-1]; }
  T& front() { return *begin_; }
  T& operator[](size_t index) { return begin_[index]; }
  const T* data() const { return begin_; }
  const T* begin() const { return begin_; }
  const T* end() const { return end_; }
  const T& back() const { return end_[-1]; }
  const T& front() const { return *begin_; }
  const T& operator[](size_t index) const { return begin_[index]; }

  // By value, since it may be one of the elements that growing moves.
  void push_back(T value) {
    if (end_ == limit_) grow(1);
    new (end_++) T(static_cast<T&&>(value));
  }

  // The range must not be this vector's own.
  template <class Other>
  void append(const Other* first, const Other* last) {
    reserve_more(last - first);
    if constexpr (std::is_same_v<T, Other> && std::is_trivially_copyable_v<T>) {
      if (first != last) memcpy(static_cast<void*>(end_), first, (last - first) * sizeof(T));
      end_ += last - first;
    } else {
      while (first != last) new (end_++) T(*first++);
    }
  }

  T* insert(const T* before, T value) {
    const size_t index = before - begin_;
    push_back(T());
    move(begin_ + index + 1, begin_ + index, size() - 1 - index);
    begin_[index] = static_cast<T&&>(value);
    return begin_ + index;
  }

  void resize(size_t count) {
    if (count <= size()) return truncate(begin_ + count);
    reserve_more(count - size());
    for (T* const last = begin_ + count; end_ != last;) new (end_++) T();
  }

  T* erase(T* first, T* last) {
    if (first == last) return first;
    move(first, last, end_ - last);
    truncate(end_ - (last - first));
    return first;
  }

  T* erase(T* element) { return erase(element, element + 1); }
  void pop_back() { truncate(end_ - 1); }
  void clear() { truncate(begin_); }

  void swap(Vector& other) noexcept {
    T *const begin = begin_, *const end = end_, *const limit = limit_;
    begin_ = other.begin_, end_ = other.end_, limit_ = other.limit_;
    other.begin_ = begin, other.end_ = end, other.limit_ = limit;
  }

 private:
  static void move(T* to, T* from, size_t count) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      memmove(static_cast<void*>(to), from, count * sizeof(T));
    } else if (to < from) {
      for (size_t i = 0; i < count; ++i) to[i] = static_cast<T&&>(from[i]);
    } else {
      while (count--) to[count] = static_cast<T&&>(from[count]);
    }
  }

  void truncate(T* end) {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      for (T* each = end; each != end_; ++each) each->~T();
    }
    end_ = end;
  }

  void reserve_more(size_t count) {
    if (count > size_t(limit_ - end_)) grow(count);
  }

  __attribute__((noinline)) void grow(size_t more) {
    static_assert(alignof(T) <= alignof(max_align_t));
    const size_t count = size(), capacity = count + (more > count ? more : count);
    T* const begin = static_cast<T*>(::operator new(capacity * sizeof(T)));
    if constexpr (std::is_trivially_copyable_v<T>) {
      if (count) memcpy(static_cast<void*>(begin), begin_, count * sizeof(T));
    } else {
      for (size_t i = 0; i < count; ++i) new (begin + i) T(static_cast<T&&>(begin_[i]));
      clear();
    }
    if (begin_) ::operator delete(begin_);
    begin_ = begin, end_ = begin + count, limit_ = begin + capacity;
  }

  T* begin_ = nullptr;
  T* end_ = nullptr;
  T* limit_ = nullptr;
};

}  // namespace nvcc_plugin
