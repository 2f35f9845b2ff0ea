#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace warpsim {

/// The cores that this process may run on.
unsigned availableCores();

/// The threads that each of so many tasks may use, when they share `jobs` side by side. 0 jobs is all cores.
unsigned jobsOfEach(size_t tasks, unsigned jobs);

/// Calls work(0) to work(count - 1), starting them in that order, on up to `jobs` threads (0: all cores).
/// After an exception no more calls start, and the one with the lowest index is thrown again here.
void parallelFor(size_t count, unsigned jobs, const std::function<void(size_t index)>& work);

/// The same, with the results in order.
template <class Work>
auto parallelMap(size_t count, unsigned jobs, Work work) {
  using Value = std::invoke_result_t<Work&, size_t>;
  std::vector<std::optional<Value>> slots(count);
  parallelFor(count, jobs, [&](size_t index) { slots[index].emplace(work(index)); });
  std::vector<Value> results;
  results.reserve(count);
  for (auto& slot : slots) results.push_back(std::move(*slot));
  return results;
}

}  // namespace warpsim
