// Some tools cannot put a launch's figures in one file: nvprof writes either sizes or counters.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/metrics.hpp>
#include <warpsim/validation/profiles/profile.hpp>
#include <warpsim/validation/split.hpp>

namespace warpsim::validation {
namespace {

using Group = std::vector<MeasuredLaunch*>;

bool isSourcePage(const Profile& profile) {
  return std::ranges::all_of(profile.launches,
                             [](const MeasuredLaunch& launch) { return launch.metrics.empty(); });
}

bool isNvprofCounters(const Profile& profile) {
  return std::ranges::all_of(profile.launches, [](const MeasuredLaunch& launch) {
    return launch.profiler == Profiler::Nvprof && !launch.grid;
  });
}

bool isGpuTrace(const Profile& profile) {
  return std::ranges::all_of(profile.launches, [](const MeasuredLaunch& launch) {
    const bool traces = launch.profiler == Profiler::Nvprof || launch.profiler == Profiler::NsightSystems;
    return traces && launch.grid && !launch.metric(metric::kAchievedPct);
  });
}

/// "scale" of "void app::scale<4>(float*)". Nsight Compute's pages spell all the rest differently.
std::string bareName(std::string_view name) {
  // The details page drops the namespace of a return type such as std::enable_if<true, void>::type.
  constexpr std::string_view kEndOfType = ">::type ";
  if (const size_t end = name.find(kEndOfType); name.starts_with("enable_if<") && end != name.npos)
    name.remove_prefix(end + kEndOfType.size());
  return functionName(name);
}

std::map<std::string, Group> byKernel(Profile& profile, bool bare) {
  std::map<std::string, Group> groups;
  for (MeasuredLaunch& launch : profile.launches)
    groups[bare ? bareName(launch.name) : folded(launch.name)].push_back(&launch);
  return groups;
}

void absorb(MeasuredLaunch& launch, const MeasuredLaunch& other) {
  launch.metrics.insert(other.metrics.begin(), other.metrics.end());
  if (other.gpu.size() > launch.gpu.size()) launch.gpu = other.gpu;  // nvprof's text cuts the name short.
  if (launch.failure.empty()) launch.failure = other.failure;
  if (launch.instructions.empty()) launch.instructions = other.instructions;
}

bool haveOneShape(const Group& launches) {
  return std::ranges::all_of(launches, [&](const MeasuredLaunch* launch) {
    return launch->grid == launches[0]->grid && launch->block == launches[0]->block &&
           launch->metric(metric::kDynamicShared) == launches[0]->metric(metric::kDynamicShared);
  });
}

/// The n-th launch of a kernel is the n-th in both. A mean fits launches that all have one shape.
bool absorbGroup(const Group& launches, const Group& others) {
  const bool isMean = others.size() == 1 && others[0]->calls > 1;
  if (isMean ? !haveOneShape(launches) : launches.size() != others.size()) return false;
  if (!launches[0]->gpu.empty() && !others[0]->gpu.empty() && !others[0]->gpu.starts_with(launches[0]->gpu) &&
      !launches[0]->gpu.starts_with(others[0]->gpu)) {
    return false;
  }
  for (size_t i = 0; i < launches.size(); ++i) absorb(*launches[i], *others[isMean ? 0 : i]);
  return true;
}

/// Moves what fits from `part` into `whole`. The rest stays in `part`.
void absorbProfile(Profile& whole, Profile& part) {
  const bool page = isSourcePage(part);
  const std::map<std::string, Group> known = byKernel(whole, page);
  std::vector<bool> taken(part.launches.size());
  for (const auto& [name, others] : byKernel(part, page)) {
    const auto launches = known.find(name);
    if (launches == known.end()) continue;
    if (!absorbGroup(launches->second, others)) {
      part.notes.push_back(
          fmt::format("the figures of {} were not joined with {}: the two differ in its GPU, or in "
                      "the number or the shapes of its launches",
                      others[0]->name, whole.source));
      continue;
    }
    for (const MeasuredLaunch* other : others)
      taken[static_cast<size_t>(other - part.launches.data())] = true;
  }
  if (std::ranges::none_of(taken, std::identity())) return;
  if (part.source != whole.source) whole.source += " + " + part.source;
  whole.form += " + " + part.form;
  whole.hash ^= part.hash;
  std::vector<MeasuredLaunch> rest;
  for (size_t i = 0; i < taken.size(); ++i) {
    if (!taken[i]) rest.push_back(std::move(part.launches[i]));
  }
  part.launches = std::move(rest);
  if (part.launches.empty()) std::ranges::move(part.notes, std::back_inserter(whole.notes));
}

}  // namespace

std::vector<Profile> joinProfiles(std::vector<Profile> profiles) {
  std::vector<bool> traces;
  for (const Profile& profile : profiles) traces.push_back(isGpuTrace(profile));
  for (Profile& part : profiles) {
    const bool page = isSourcePage(part);
    if (!page && !isNvprofCounters(part)) continue;
    for (size_t i = 0; i < profiles.size() && !part.launches.empty(); ++i) {
      if (page ? !isSourcePage(profiles[i]) : static_cast<bool>(traces[i])) absorbProfile(profiles[i], part);
    }
  }
  std::erase_if(profiles, [](const Profile& profile) { return profile.launches.empty(); });
  return profiles;
}

}  // namespace warpsim::validation
