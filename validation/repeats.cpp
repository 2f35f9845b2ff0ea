#include <warpsim/validation/repeats.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::validation {
namespace {

/// Two runs of the same work differ by less than these. A kernel that polls issues a varying number of
/// instructions, and a short one's duration is mostly noise.
constexpr double kInstructionsTolerance = 0.02;
constexpr double kDurationTolerance = 0.25;
constexpr double kDurationNoiseNs = 2000;

bool differ(const MeasuredLaunch& one, const MeasuredLaunch& other, metric::Key key, double share,
            double noise = 0) {
  const std::optional<double> first = one.metric(key), second = other.metric(key);
  return first && second && std::abs(*first - *second) > noise + share * std::min(*first, *second);
}

bool didSameWork(const MeasuredLaunch& one, const MeasuredLaunch& other) {
  return !differ(one, other, metric::kInstructions, kInstructionsTolerance) &&
         !differ(one, other, metric::kDuration, kDurationTolerance, kDurationNoiseNs);
}

bool sameDynamicShared(const traces::Launch& traced, const MeasuredLaunch& measured) {
  const std::optional<double> bytes = measured.metric(metric::kDynamicShared);
  return !bytes || std::abs(*bytes - traced.info.shape.dynamicShared) <=
                       measured.metric(metric::kSharedRounding).value_or(0);
}

/// A traced launch, while the measured ones are dealt out.
struct Owner {
  size_t index;
  uint64_t left;
  const MeasuredLaunch* first = nullptr;
};

/// Empty if nothing is wrong with its repeats.
std::string noteOnRepeats(const InputLaunch& launch) {
  if (launch.repeatsAreNumbered()) return {};
  if (!launch.measured) {
    return "It stands for launches that share its kernel and shape, and no counters show that their work is "
           "the same.";
  }
  const auto isAlike = [&](const MeasuredLaunch& repeat) { return didSameWork(*launch.measured, repeat); };
  if (std::ranges::all_of(launch.measuredRepeats, isAlike)) return {};
  return "It stands for launches whose counters show other work, so its simulated share of the totals is "
         "wrong.";
}

}  // namespace

uint64_t lastNumberOf(const traces::Launch& launch) {
  return launch.repeats.empty() ? launch.number : std::max(launch.number, launch.repeats.back());
}

std::vector<size_t> ownersOfUnnumberedRepeats(std::span<const traces::Launch> traced,
                                              std::span<const size_t> tracedIndexes,
                                              std::span<const MeasuredLaunch> measured,
                                              std::span<const size_t> measuredIndexes) {
  if (tracedIndexes.size() == 1) return std::vector(measuredIndexes.size(), tracedIndexes.front());
  std::vector<Owner> owners;
  for (const size_t index : tracedIndexes) owners.push_back({index, traced[index].weight});
  std::vector<size_t> result;
  for (const size_t index : measuredIndexes) {
    const MeasuredLaunch& launch = measured[index];
    // It repeats a launch that has come already, or is the first of the next one.
    std::vector<Owner*> possible;
    for (Owner& owner : owners) {
      if (owner.left > 0 && sameDynamicShared(traced[owner.index], launch)) possible.push_back(&owner);
      if (owner.first == nullptr) break;
    }
    if (possible.size() > 1) {
      if (!launch.metric(metric::kInstructions)) return {};
      std::erase_if(possible,
                    [&](const Owner* owner) { return owner->first && !didSameWork(*owner->first, launch); });
    }
    if (possible.empty()) return {};
    Owner& owner = *possible.front();
    if (owner.first == nullptr) owner.first = &launch;
    // Unlike repeats could belong to any launch with the same resources.
    const auto isRival = [&](const Owner& other) {
      return &other != &owner && sameDynamicShared(traced[other.index], launch);
    };
    if (!didSameWork(*owner.first, launch) && std::ranges::any_of(owners, isRival)) return {};
    --owner.left;
    result.push_back(owner.index);
  }
  return result;
}

void markUnlikeRepeats(Input& input) {
  size_t unlike = 0, unknown = 0;
  for (InputLaunch& launch : input.launches) {
    std::string note = noteOnRepeats(launch);
    if (note.empty()) continue;
    ++(launch.measured ? unlike : unknown);
    launch.notes.push_back(std::move(note));
  }
  if (unlike + unknown == 0) return;
  input.notes.push_back(
      fmt::format("Simulated totals {} wrong: this capture merged launches by kernel and shape alone, and "
                  "the repeats of {} "
                  "of its {} launches {}. Capture the program again.",
                  unlike > 0 ? "are" : "may be", unlike > 0 ? unlike : unknown, input.launches.size(),
                  unlike > 0 ? "did other work" : "have no counters to compare"));
}

}  // namespace warpsim::validation
