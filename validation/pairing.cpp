#include <warpsim/validation/pairing.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>
#include <tuple>

#include <warpsim/base/remedies.hpp>
#include <warpsim/validation/repeats.hpp>
#include <warpsim/validation/split.hpp>

namespace warpsim::validation {
namespace {

/// Nsight Compute reports at least 16 registers, and 32 for a kernel that calls the driver's code.
constexpr double kLeastReportedRegisters = 32;

const std::string kSameKernelsAdvice =
    "Make both runs launch the same kernels: fix random seeds, let autotuners cache their choice first, or " +
    std::string(remedy::kSelectKernels);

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

/// One launch of the traced run.
struct Turn {
  uint64_t number;
  size_t traced;  ///< The launch that is, or stands for, this one.
};

/// In launch order. Unset if the capture does not say where the repeats fell.
std::optional<std::vector<Turn>> turnsOf(const Occurrences& group, std::span<const traces::Launch> traced) {
  std::vector<Turn> turns;
  for (const size_t index : group.traced) {
    if (!traced[index].repeatsAreNumbered()) return std::nullopt;
    turns.push_back({traced[index].number, index});
    for (const uint64_t repeat : traced[index].repeats) turns.push_back({repeat, index});
  }
  std::ranges::stable_sort(turns, {}, &Turn::number);
  return turns;
}

class Pairer {
 public:
  Pairer(std::span<const traces::Launch> traced, std::span<const MeasuredLaunch> measured, bool interrupted)
      : traced_(traced),
        measured_(measured),
        groups_(group(traced, measured)),
        partial_(interrupted || hasGaps()),
        partners_(traced.size()) {}

  Pairing pair() {
    const bool byNumber = partial_ && std::ranges::all_of(groups_, [this](const auto& entry) {
                            return agreesByNumber(entry.second);
                          });
    for (const auto& [key, group] : groups_) {
      if (group.traced.empty()) continue;
      if (!byNumber) {
        pairInOrder(group);
        continue;
      }
      const auto turns = turnsOf(group, traced_);
      for (const Turn& turn : *turns) partners_[turn.traced].push_back(turn.number);
    }
    return result();
  }

 private:
  bool hasGaps() const {
    uint64_t launches = 0, last = 0;
    for (const traces::Launch& launch : traced_) {
      launches += launch.weight;
      last = std::max(last, lastNumberOf(launch));
    }
    return last >= launches;
  }

  bool agreesByNumber(const Occurrences& group) const {
    const auto turns = turnsOf(group, traced_);
    return turns && std::ranges::all_of(*turns, [&](const Turn& turn) {
             return std::ranges::binary_search(group.measured, turn.number) &&
                    agree(traced_[turn.traced].info, measured_[turn.number]);
           });
  }

  void pairInOrder(const Occurrences& group) {
    uint64_t launches = 0;
    for (const size_t index : group.traced) launches += traced_[index].weight;
    const size_t first = group.traced.front();
    if (launches != group.measured.size()) {
      return explain(
          first,
          fmt::format("the traced run launched it {} times in that shape, and the measured run {} times",
                      launches, group.measured.size()),
          partial_ ? "The capture holds only some of the program's launches" : kSameKernelsAdvice);
    }
    std::vector<size_t> owners;
    if (const auto turns = turnsOf(group, traced_)) {
      for (const Turn& turn : *turns) owners.push_back(turn.traced);
    } else {
      owners = ownersOfUnnumberedRepeats(traced_, group.traced, measured_, group.measured);
    }
    if (owners.empty()) {
      return explain(first, "several kernels have that name and shape",
                     "The capture does not say in which order they repeated: capture the program again");
    }
    for (size_t n = 0; n < owners.size(); ++n) {
      if (!agree(traced_[owners[n]].info, measured_[group.measured[n]]))
        return explain(first, "the measured run launched another variant of it", kSameKernelsAdvice);
    }
    for (size_t n = 0; n < owners.size(); ++n) partners_[owners[n]].push_back(group.measured[n]);
  }

  Pairing result() {
    Pairing pairing;
    pairing.measuredIndex.resize(traced_.size());
    pairing.repeatIndexes.resize(traced_.size());
    for (size_t i = 0; i < traced_.size(); ++i) {
      const std::vector<size_t>& partners = partners_[i];
      const auto failed =
          std::ranges::find_if(partners, [this](size_t index) { return !measured_[index].failure.empty(); });
      if (failed != partners.end()) {
        explain(i, "the profiler failed on it: " + measured_[*failed].failure, "Measure it again");
      } else if (!partners.empty()) {
        pairing.measuredIndex[i] = partners.front();
        pairing.repeatIndexes[i].assign(partners.begin() + 1, partners.end());
      }
    }
    if (!example_.empty()) {
      pairing.message = fmt::format("{} of {} launches have no counters {}",
                                    std::ranges::count(pairing.measuredIndex, std::optional<size_t>()),
                                    traced_.size(), example_);
    }
    return pairing;
  }

  /// The first launch that stays unpaired is the message's example.
  void explain(size_t launch, std::string_view reason, std::string_view advice) {
    if (example_.empty())
      example_ = fmt::format("({}: {}). {}", functionName(traced_[launch].info.name), reason, advice);
  }

  std::span<const traces::Launch> traced_;
  std::span<const MeasuredLaunch> measured_;
  std::map<Key, Occurrences> groups_;
  bool partial_;
  std::vector<std::vector<size_t>> partners_;  ///< For each traced launch: its own, and then its repeats'.
  std::string example_;
};

}  // namespace

Pairing pairLaunches(std::span<const traces::Launch> traced, std::span<const MeasuredLaunch> measured,
                     bool interrupted) {
  return Pairer(traced, measured, interrupted).pair();
}

}  // namespace warpsim::validation
