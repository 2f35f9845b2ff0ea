#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace warpsim::sim {

/// Zeroed memory for the state that a replay keeps returning to, in huge pages where the system grants them:
/// with ordinary ones, much of the time goes to the host's address translation.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  /// Items of a plain type are all zero bytes, and cost nothing until they are touched.
  template <class T>
  std::span<T> make(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    T* items = static_cast<T*>(take(count * sizeof(T)));
    std::uninitialized_default_construct_n(items, count);
    return {items, count};
  }

 private:
  void* take(size_t bytes);

  std::vector<std::pair<void*, size_t>> mappings_;
  void* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace warpsim::sim
