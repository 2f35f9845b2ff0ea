#include <warpsim/validation/profiles/launch_order.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>

namespace warpsim::validation {
namespace {

constexpr std::array<const char*, 4> kKeyNames = {"rows", "IDs", "starts", "correlation IDs"};

/// False if nothing moved.
bool sortByKeys(std::span<MeasuredLaunch> launches, std::span<const std::optional<double>> keys,
                Order order) {
  if (order == Order::Rows || std::ranges::count(keys, std::optional<double>()) != 0 ||
      std::ranges::is_sorted(keys))
    return false;
  std::vector<size_t> indices(keys.size());
  std::iota(indices.begin(), indices.end(), size_t{0});
  const auto keyOf = [&](size_t index) { return keys[index]; };
  std::ranges::stable_sort(indices, {}, keyOf);
  if (order != Order::Start && std::ranges::adjacent_find(indices, {}, keyOf) != indices.end()) return false;
  std::vector<MeasuredLaunch> sorted;
  sorted.reserve(indices.size());
  for (const size_t index : indices) sorted.push_back(std::move(launches[index]));
  std::ranges::move(sorted, launches.begin());
  return true;
}

}  // namespace

void LaunchOrder::place(size_t launch, std::optional<double> key) {
  keys_.resize(std::max(keys_.size(), launch + 1));
  keys_[launch] = key;
}

std::string LaunchOrder::restore(std::vector<MeasuredLaunch>& launches) {
  if (tables_.empty()) return "";
  keys_.resize(launches.size());
  std::string note;
  for (size_t i = 0; i < tables_.size(); ++i) {
    const auto [order, first] = tables_[i];
    const size_t count = (i + 1 < tables_.size() ? tables_[i + 1].firstLaunch : launches.size()) - first;
    if (sortByKeys(std::span(launches).subspan(first, count), std::span(keys_).subspan(first, count),
                   order)) {
      note = std::string("launches are numbered in the order of their ") +
             kKeyNames[static_cast<size_t>(order)] + ", and not of the file's rows";
    }
  }
  return note;
}

}  // namespace warpsim::validation
