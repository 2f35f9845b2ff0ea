#include <warpsim/validation/comparison.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/remedies.hpp>
#include <warpsim/traces/format/capture_folder.hpp>
#include <warpsim/validation/caveats.hpp>

namespace warpsim::validation {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDetailsFileName = "details.csv";

std::vector<fs::path> capturesIn(const std::vector<fs::path>& paths) {
  std::vector<fs::path> captures;
  for (const fs::path& path : paths) {
    std::vector<fs::path> inside;
    std::error_code notAFolder;
    for (const fs::path& entry : fs::directory_iterator(path, notAFolder)) {
      if (traces::isCaptureFolder(entry)) inside.push_back(entry);
    }
    if (traces::isCaptureFolder(path) || inside.empty()) inside = {path};
    std::ranges::sort(inside);
    captures.insert(captures.end(), inside.begin(), inside.end());
  }
  return captures;
}

std::optional<fs::path> ifPresent(const fs::path& file) {
  std::error_code absent;
  return fs::exists(file, absent) ? std::optional(file) : std::nullopt;
}

std::optional<Figures> countersOf(const InputLaunch& launch) {
  if (!launch.measured) return std::nullopt;
  const Figures figures = measuredFigures(*launch.measured);
  return figures.achievedOccupancyPct ? std::optional(figures) : std::nullopt;
}

void addDetails(Figures& figures, const Figures& details) {
  for (const FigureName& name : kFigureNames) {
    if (!(figures.*name.member)) figures.*name.member = details.*name.member;
  }
  for (size_t stall = 0; stall < figures.stallPct.size(); ++stall) {
    if (!figures.stallPct[stall]) figures.stallPct[stall] = details.stallPct[stall];
  }
}

std::string countersFileFor(const arch::Gpu& gpu) { return "counters-" + gpu.name + ".csv"; }

/// With all of its launches, and the counters that they are held against.
ComparedCapture heldAgainstCounters(const Input& own, const ComparisonOptions& options) {
  ComparedCapture capture{fs::weakly_canonical(own.path).filename(), own,
                          scenarioFor(own, options.gpu, options.settings)};
  const auto counters =
      options.counters ? options.counters : ifPresent(own.path / countersFileFor(capture.scenario.gpu));
  if (counters) {
    capture.input = openInput(own.path, {}, counters);
    capture.scenario = scenarioFor(capture.input, options.gpu, options.settings);
    if (!own.countersSource.empty()) capture.origin = scenarioFor(own);
    if (capture.origin && capture.origin->gpu.name == capture.scenario.gpu.name) capture.origin.reset();
  }
  std::vector<std::string>& notes = capture.input.notes;
  if (!capture.input.countersSource.empty() && !scenarioFor(capture.input, options.gpu).asMeasured) {
    notes.push_back(fmt::format("its counters are from {}, not from {}; that GPU's belong in {}",
                                capture.input.countersGpu, capture.scenario.gpu.name,
                                countersFileFor(capture.scenario.gpu)));
  }
  std::ranges::move(unlikeCountersCaveats(capture.input, capture.scenario, options.replay.l2),
                    std::back_inserter(notes));
  return capture;
}

ComparedLaunch comparedLaunchOf(const InputLaunch& input, const std::optional<Input>& details) {
  ComparedLaunch launch{.function = functionName(input.info.name),
                        .part = partOf(input.info.name),
                        .library = !isWorkloadKernel(input.info.name),
                        .measured = countersOf(input)};
  if (details && launch.measured) {
    if (const auto& more = details->launchNumbered(input.index).measured)
      addDetails(*launch.measured, measuredFigures(*more));
  }
  return launch;
}

void addCapture(Comparison& comparison, const Input& own, const ComparisonOptions& options) {
  ComparedCapture capture = heldAgainstCounters(own, options);
  std::optional<Input> details;
  if (const auto file = ifPresent(own.path / kDetailsFileName);
      file && capture.input.countersSource == own.countersSource) {
    details = openInput(own.path, {}, file);
  }
  std::erase_if(capture.input.launches, [&](const InputLaunch& launch) {
    return !options.selection.contains(launch.index, launch.info.name) ||
           (options.part && partOf(launch.info.name) != options.part);
  });
  for (size_t position = 0; position < capture.input.launches.size(); ++position) {
    const InputLaunch& input = capture.input.launches[position];
    ComparedLaunch& launch = comparison.launches.emplace_back(comparedLaunchOf(input, details));
    launch.capture = comparison.captures.size();
    launch.position = position;
    if (capture.origin) launch.origin = Origin{.measured = countersOf(own.launchNumbered(input.index))};
  }
  comparison.captures.push_back(std::move(capture));
}

}  // namespace

bool isCountersFileName(std::string_view name) {
  return name == traces::kCountersFileName || name == kDetailsFileName ||
         (name.starts_with("counters-") && name.ends_with(".csv"));
}

Comparison openComparison(const std::vector<fs::path>& paths, const ComparisonOptions& options) {
  const std::vector<fs::path> captures = capturesIn(paths);
  if (options.counters && captures.size() > 1) {
    fail("one file of counters cannot serve {} captures: put a counters-GPU.csv into each", captures.size());
  }
  Comparison comparison;
  size_t mostLaunches = 0;
  for (const fs::path& path : captures) {
    const Input own = openInput(path);
    mostLaunches = std::max(mostLaunches, own.launches.size());
    addCapture(comparison, own, options);
  }

  const std::string source = paths.size() == 1 ? paths.front().string() : "the captures";
  if (options.part && comparison.launches.empty())
    fail("{}: no chosen launch is in the part '{}'", source, partName(*options.part));
  options.selection.checkFound(source, mostLaunches, comparison.launches.size());
  if (std::ranges::none_of(comparison.launches,
                           [](const auto& launch) { return launch.measured.has_value(); })) {
    fail("{}: no launch has counters to compare with; capture with Nsight Compute at hand, or {}", source,
         remedy::kGiveCounters);
  }
  return comparison;
}

Comparison compareWithCounters(const std::vector<fs::path>& paths, const ComparisonOptions& options) {
  Comparison comparison = openComparison(paths, options);
  replayComparison(comparison, options.replay);
  return comparison;
}

}  // namespace warpsim::validation
