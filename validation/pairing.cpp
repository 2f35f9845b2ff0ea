#include <warpsim/validation/pairing.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>
#include <tuple>

#include <warpsim/validation/split.hpp>

namespace warpsim::validation {
namespace {

/// Nsight Compute reports at least 16 registers, and 32 for a kernel that calls the driver's code.
constexpr double kLeastReportedRegisters = 32;

using SizeKey = std::array<uint64_t, 3>;
/// A name, a grid and a block.
using Key = std::tuple<std::string, SizeKey, SizeKey>;

/// How much a profiler tells of each grid, or of each block.
enum class Detail { None, Count, Dimensions };

struct Occurrences {
  std::vector<size_t> traced;
  std::vector<size_t> measured;
};

/// The numbers among a name's template arguments, which every profiler spells alike.
std::vector<std::string> numbersIn(std::string_view name) {
  std::vector<std::string> numbers;
  name = name.substr(0, name.rfind('>'));
  for (size_t begin = 0, end = 0; begin < name.size(); begin = end + 1) {
    end = begin;
    while (end < name.size() && (std::isalnum(static_cast<unsigned char>(name[end])) || name[end] == '_'))
      ++end;
    const std::string_view word = name.substr(begin, end - begin);
    const std::string_view digits = word.substr(0, word.find_first_not_of("0123456789"));
    if (!digits.empty()) numbers.emplace_back(digits);
    if (word == "true" || word == "false") numbers.emplace_back(word == "true" ? "1" : "0");
  }
  return numbers;
}

bool sameSize(const Dim3& traced, const std::optional<Dim3>& measured) {
  return !measured || *measured == traced || measured->x == traced.count();
}

/// Whatever else the profiler says of the launch must agree too.
bool agree(const traces::LaunchInfo& traced, const MeasuredLaunch& measured) {
  const Shape& shape = traced.shape;
  if (!sameSize(shape.grid, measured.grid) || !sameSize(shape.block, measured.block)) return false;
  if (measured.name != traced.name && measured.name.find('<') != std::string::npos &&
      numbersIn(measured.name) != numbersIn(traced.name)) {
    return false;
  }
  const std::optional<double> registers = measured.metric("launch__registers_per_thread");
  return !registers || shape.registers == 0 ||
         std::max(*registers, kLeastReportedRegisters) ==
             std::max<double>(shape.registers, kLeastReportedRegisters);
}

Detail detailOf(std::span<const MeasuredLaunch> measured, std::optional<Dim3> MeasuredLaunch::*size) {
  Detail detail = Detail::Count;
  for (const MeasuredLaunch& launch : measured) {
    if (!launch.grid || !launch.block) return Detail::None;
    if ((launch.*size)->x != (launch.*size)->count()) detail = Detail::Dimensions;
  }
  return detail;
}

SizeKey sizeKey(const Dim3& size, Detail detail) {
  if (detail == Detail::Dimensions) return {size.x, size.y, size.z};
  return {detail == Detail::Count ? size.count() : 0};
}

std::map<Key, Occurrences> group(std::span<const traces::Launch> traced,
                                 std::span<const MeasuredLaunch> measured) {
  // Profilers abbreviate names in their own ways, so whole names are compared only where some are equal.
  std::set<std::string_view> tracedNames;
  for (const traces::Launch& launch : traced) tracedNames.insert(launch.info.name);
  std::set<std::string> spelledAlike;
  for (const MeasuredLaunch& launch : measured) {
    if (tracedNames.contains(launch.name)) spelledAlike.emplace(functionName(launch.name));
  }
  const Detail ofGrids = detailOf(measured, &MeasuredLaunch::grid);
  const Detail ofBlocks = detailOf(measured, &MeasuredLaunch::block);
  const auto keyOf = [&](const std::string& name, const Dim3& grid, const Dim3& block) {
    const std::string bare(functionName(name));
    return Key{spelledAlike.contains(bare) ? name : bare, sizeKey(grid, ofGrids), sizeKey(block, ofBlocks)};
  };
  std::map<Key, Occurrences> groups;
  for (size_t i = 0; i < traced.size(); ++i) {
    const traces::LaunchInfo& info = traced[i].info;
    groups[keyOf(info.name, info.shape.grid, info.shape.block)].traced.push_back(i);
  }
  for (size_t i = 0; i < measured.size(); ++i) {
    const MeasuredLaunch& launch = measured[i];
    groups[keyOf(launch.name, launch.grid.value_or(Dim3{}), launch.block.value_or(Dim3{}))]
        .measured.push_back(i);
  }
  return groups;
}

/// Pairs one group. Gives the reason why some stay unpaired, or nothing.
std::string pairGroup(const Occurrences& group, std::span<const traces::Launch> traced,
                      std::span<const MeasuredLaunch> measured, Pairing& pairing) {
  uint64_t launches = 0;
  for (const size_t index : group.traced) launches += traced[index].weight;
  if (launches != group.measured.size()) {
    return fmt::format("the traced run launched it {} times in that shape, and the measured run {} times",
                       launches, group.measured.size());
  }
  std::string reason;
  for (size_t n = 0; n < group.traced.size(); ++n) {
    const traces::Launch& launch = traced[group.traced[n]];
    const MeasuredLaunch& partner = measured[group.measured[n]];
    if (!agree(launch.info, partner)) return "the measured run launched another variant of it";
    if (partner.failure.empty()) {
      pairing.measuredIndex[group.traced[n]] = group.measured[n];
    } else {
      reason = "the profiler failed on it: " + partner.failure;
    }
    // Where the repeats of a weighted launch fall among the later ones is not recorded.
    if (launch.weight > 1 && n + 1 < group.traced.size())
      return "--unique kept several programs of that name and shape";
  }
  return reason;
}

}  // namespace

Pairing pairLaunches(std::span<const traces::Launch> traced, std::span<const MeasuredLaunch> measured) {
  Pairing pairing{std::vector<std::optional<size_t>>(traced.size())};
  std::string example;
  for (const auto& [key, occurrences] : group(traced, measured)) {
    if (occurrences.traced.empty()) continue;
    const std::string reason = pairGroup(occurrences, traced, measured, pairing);
    if (example.empty() && !reason.empty())
      example = fmt::format("{}: {}", functionName(std::get<0>(key)), reason);
  }
  if (example.empty()) return pairing;
  pairing.message = fmt::format(
      "{} of {} launches have no counters ({}). Make both runs launch the same kernels: fix random seeds, "
      "let autotuners cache their choice first, or select fewer kernels with --kernel",
      std::ranges::count(pairing.measuredIndex, std::optional<size_t>()), traced.size(), example);
  return pairing;
}

}  // namespace warpsim::validation
