#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace warpsim::sim {

/// A first-in, first-out queue that grows as needed. An item keeps the number that it came with; numbers
/// wrap.
template <class T>
class Ring {
 public:
  uint32_t begin() const { return begin_; }
  uint32_t end() const { return end_; }
  uint32_t size() const { return end_ - begin_; }
  bool empty() const { return begin_ == end_; }

  T& operator[](uint32_t number) { return items_[number & mask_]; }
  const T& operator[](uint32_t number) const { return items_[number & mask_]; }
  T& front() { return (*this)[begin_]; }
  T& back() { return (*this)[end_ - 1]; }

  /// The new item holds what an older one left. References to the others do not last.
  T& push() {
    if (size() == mask_ + 1) [[unlikely]] {
      grow();
    }
    return (*this)[end_++];
  }
  void pop() { ++begin_; }

 private:
  [[gnu::noinline]] void grow() {
    constexpr uint32_t kLeast = 8;
    std::vector<T> larger(items_.empty() ? kLeast : 2 * items_.size());
    const auto mask = static_cast<uint32_t>(larger.size() - 1);
    for (uint32_t number = begin_; number != end_; ++number)
      larger[number & mask] = std::move((*this)[number]);
    items_ = std::move(larger);
    mask_ = mask;
  }

  std::vector<T> items_;
  uint32_t mask_ = ~0U;
  uint32_t begin_ = 0;
  uint32_t end_ = 0;
};

}  // namespace warpsim::sim
