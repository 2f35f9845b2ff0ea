#include <warpsim/explain/launch_groups.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

namespace warpsim::explain {
namespace {

LaunchGroup groupOf(std::vector<size_t>& positions, const std::vector<Explanation>& explanations) {
  const auto nsAt = [&](size_t position) { return explanations[position].durationNs.value_or(0); };
  std::ranges::stable_sort(positions, {}, nsAt);
  LaunchGroup group{.shortestNs = nsAt(positions.front()), .longestNs = nsAt(positions.back())};
  for (const size_t position : positions) {
    group.launches += explanations[position].weight;
    group.totalNs += explanations[position].totalNs();
  }
  auto median = positions.begin();
  for (uint64_t passed = explanations[*median].weight; 2 * passed < group.launches;)
    passed += explanations[*++median].weight;
  group.typical = *std::ranges::lower_bound(positions, nsAt(*median), {}, nsAt);
  return group;
}

}  // namespace

std::vector<LaunchGroup> groupsByTime(const std::vector<Explanation>& explanations) {
  std::map<decltype(explanations[0].kind()), size_t> numbers;
  std::vector<std::vector<size_t>> members;
  for (size_t position = 0; position < explanations.size(); ++position) {
    const auto [known, isNew] = numbers.try_emplace(explanations[position].kind(), members.size());
    if (isNew) members.emplace_back();
    members[known->second].push_back(position);
  }
  std::vector<LaunchGroup> groups;
  groups.reserve(members.size());
  for (std::vector<size_t>& positions : members) groups.push_back(groupOf(positions, explanations));
  std::ranges::stable_sort(groups, std::greater(), &LaunchGroup::totalNs);
  return groups;
}

std::vector<size_t> picturedLaunches(const std::vector<Explanation>& explanations) {
  std::vector<size_t> positions;
  if (explanations.size() <= kMostDetailed) {
    positions.resize(explanations.size());
    std::iota(positions.begin(), positions.end(), 0);
    std::ranges::stable_sort(positions, std::greater(),
                             [&](size_t position) { return explanations[position].totalNs(); });
    return positions;
  }
  for (const LaunchGroup& group : groupsByTime(explanations)) {
    if (positions.size() < kMostDetailed) positions.push_back(group.typical);
  }
  return positions;
}

}  // namespace warpsim::explain
