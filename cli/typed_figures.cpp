#include <warpsim/cli/typed_figures.hpp>

#include <string>
#include <utility>

#include <warpsim/base/hash.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/explain/explain.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::cli {
namespace {

namespace metric = validation::metric;

/// Counters that disagree can put achieved occupancy far above 100%, and explain says so.
constexpr double kMostAchievedPct = 10'000;
constexpr double kLongestNs = 1e14;

std::optional<double> percentOf(const Arguments& arguments, std::string_view option, double most) {
  const std::optional<std::string> text = arguments.text(option);
  if (!text) return std::nullopt;
  const std::optional<double> percent = parseNumber(
      trimBlanks(std::string_view(*text).substr(0, text->size() - (text->ends_with('%') ? 1 : 0))));
  if (!percent || *percent < 0 || *percent > most)
    failUsage("--{} takes a percentage from 0 to {}, not {}", option, most, quotedInput(*text));
  return percent;
}

/// nvprof prints occupancy as a ratio, and one warp of an SM is already more than 1%.
std::optional<double> occupancyOf(const Arguments& arguments, std::string_view option, double most) {
  const std::optional<double> percent = percentOf(arguments, option, most);
  if (percent && *percent <= 1 && !arguments.text(option)->ends_with('%'))
    failUsage("--{} takes a percentage: for the ratio {:g}, give {:g}", option, *percent, 100 * *percent);
  return percent;
}

std::optional<double> durationNsOf(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.text("duration");
  if (!text) return std::nullopt;
  constexpr std::array<std::pair<std::string_view, double>, 5> kUnits = {
      {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}}};
  for (const auto& [unit, ns] : kUnits) {
    if (!text->ends_with(unit)) continue;
    const auto number =
        parseNumber(trimBlanks(std::string_view(*text).substr(0, text->size() - unit.size())));
    if (number && *number * ns >= 1 && *number * ns <= kLongestNs) return *number * ns;
  }
  failUsage("--duration takes a time with its unit, as 42us or 1.5ms, not {}", quotedInput(*text));
}

validation::MeasuredLaunch launchOf(const Arguments& arguments) {
  validation::MeasuredLaunch launch{.name = "kernel"};
  const auto set = [&](metric::Key key, auto value) {
    if (value) launch.metrics.emplace(key, static_cast<double>(*value));
  };
  set(metric::kAchievedPct, occupancyOf(arguments, "achieved", kMostAchievedPct));
  set(metric::kTheoreticalPct, occupancyOf(arguments, "theoretical", 100));
  set(metric::kRegisters, arguments.count("regs", 1, INT32_MAX));
  set(metric::kDynamicShared, arguments.count("smem", 0, INT32_MAX));
  set(metric::kDuration, durationNsOf(arguments));
  set(metric::kMemoryPct, percentOf(arguments, "memory-throughput", 100));
  set(metric::kComputePct, percentOf(arguments, "compute-throughput", 100));
  if (const auto grid = arguments.count("grid", 1, INT32_MAX))
    launch.grid = Dim3{static_cast<uint32_t>(*grid)};
  if (const auto block = arguments.count("block", 1, 1 << 16))
    launch.block = Dim3{static_cast<uint32_t>(*block)};
  return launch;
}

}  // namespace

std::optional<validation::Profile> typedProfile(const Arguments& arguments) {
  std::string typed;
  for (const Option& option : kFigureOptions) {
    const std::optional<std::string> text = arguments.text(option.name);
    if (text && !arguments.operands.empty())
      failUsage("--{} is for figures without a file; give either them or an INPUT", option.name);
    if (text) typed += fmt::format("--{} {} ", option.name, *text);
  }
  if (!arguments.operands.empty()) return std::nullopt;
  if (typed.empty()) failUsage("missing INPUT, or figures such as --theoretical 100 --achieved 70");
  return validation::Profile{.source = "the command line",
                             .form = std::string(explain::kTypedForm),
                             .hash = hashBytes(typed),
                             .launches = {launchOf(arguments)}};
}

std::string optionsToAdd(const explain::LackingFigures& lacking) {
  // In the order of explain::TypedFigure.
  constexpr std::array kOptions = {"regs",
                                   "smem",
                                   "achieved",
                                   "gpu",
                                   "grid",
                                   "block",
                                   "duration",
                                   "memory-throughput",
                                   "compute-throughput"};
  std::string text = fmt::format("{}, add", lacking.purpose);
  for (const explain::TypedFigure figure : lacking.figures)
    text += fmt::format("{} --{}", figure == lacking.figures.front() ? "" : ",",
                        kOptions.at(static_cast<size_t>(figure)));
  return text;
}

}  // namespace warpsim::cli
