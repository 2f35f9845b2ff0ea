#include <warpsim/validation/profiles/table_layout.hpp>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include <warpsim/base/text.hpp>
#include <warpsim/validation/profiles/table_cells.hpp>

namespace warpsim::validation {
namespace {

/// Of two headings for one role, the one that stands earlier here wins.
constexpr auto kHeadings = std::to_array<std::pair<std::string_view, Column>>({
    {"kernelname", Column::Name},
    {"demangledname", Column::Name},
    {"functionname", Column::Name},
    {"name", Column::Name},
    {"kernel", Column::Name},
    {"id", Column::Id},
    {"processid", Column::Process},
    {"processname", Column::ProcessName},
    {"deviceattributedisplayname", Column::Device},
    {"devicename", Column::Device},
    {"gpuname", Column::Device},
    {"device", Column::Device},
    {"cc", Column::Capability},
    {"gridsize", Column::Grid},
    {"gridxyz", Column::Grid},
    {"blocksize", Column::Block},
    {"blockxyz", Column::Block},
    {"invocations", Column::Calls},
    {"instances", Column::Calls},
    {"metricname", Column::MetricName},
    {"eventname", Column::MetricName},
    {"metricunit", Column::MetricUnit},
    {"metricvalue", Column::MetricValue},
    {"average", Column::MetricValue},
    {"avg", Column::MetricValue},
    {"address", Column::Address},
    {"source", Column::Source},
    {"instructionsexecuted", Column::Executed},
    {"threadinstructionsexecuted", Column::ThreadsExecuted},
    {"predicatedonthreadinstructionsexecuted", Column::PredicatedOn},
    {"l2theoreticalsectorsglobal", Column::Sectors},
    {"l1wavefrontsshared", Column::Wavefronts},
    {"warpstallsamplingallsamples", Column::Samples},
    {"samples", Column::Samples},
    {"start", Column::Start},
    {"correlationid", Column::Correlation},
    {"corrid", Column::Correlation},
});

/// The source page's short names of stall reasons.
const std::unordered_map<std::string_view, std::string_view> kReasons = {
    {"dispatch", "dispatch_stall"},   {"imc", "imc_miss"},     {"lg", "lg_throttle"},
    {"long_sb", "long_scoreboard"},   {"mio", "mio_throttle"}, {"math", "math_pipe_throttle"},
    {"short_sb", "short_scoreboard"}, {"sleep", "sleeping"},   {"tex", "tex_throttle"},
    {"no_inst", "no_instruction"}};

/// A full report has two thousand metrics. Of a table this wide, only these families are kept.
constexpr size_t kWideTable = 256;
constexpr std::array<std::string_view, 25> kFamilies = {"launch__",
                                                        "gpu__",
                                                        "gpc__cycles",
                                                        "sm__warps_",
                                                        "sm__ctas_",
                                                        "sm__cycles_",
                                                        "sm__maximum_",
                                                        "sm__throughput",
                                                        "sm__inst_executed.",
                                                        metric::kTensorPct,
                                                        "smsp__warps_",
                                                        "smsp__cycles_",
                                                        "smsp__inst_executed.",
                                                        "smsp__issue_active",
                                                        metric::kStallPrefix,
                                                        "dram__bytes_",
                                                        "dram__cycles_elapsed",
                                                        "lts__cycles_elapsed",
                                                        "lts__t",
                                                        "l1tex__t",
                                                        metric::kPasses,
                                                        metric::kDeviceSms,
                                                        metric::kDeviceClockKhz,
                                                        metric::kMajor,
                                                        metric::kMinor};

/// Parts "Duration (ns)" and "Duration [us]".
std::pair<std::string_view, std::string_view> nameAndUnit(std::string_view heading) {
  const size_t open = heading.find_last_of("([");
  if (open == std::string_view::npos || open == 0 || (!heading.ends_with(')') && !heading.ends_with(']'))) {
    return {heading, {}};
  }
  return {trimBlanks(heading.substr(0, open)), heading.substr(open + 1, heading.size() - open - 2)};
}

void findRoles(const std::vector<std::string_view>& headings, TableLayout& layout) {
  std::array<size_t, kColumnRoles> ranks;
  ranks.fill(kHeadings.size());
  for (size_t index = 0; index < headings.size(); ++index) {
    const auto [name, unit] = nameAndUnit(headings[index]);
    const bool isStart = folded(name) == "start";
    if (isStart && unit == "ns") layout.startsInNs = true;
    const auto known = std::ranges::find(kHeadings, folded(isStart ? name : headings[index]),
                                         [](const auto& entry) { return entry.first; });
    if (known == kHeadings.end()) continue;
    const auto role = static_cast<size_t>(known->second);
    const auto rank = static_cast<size_t>(known - kHeadings.begin());
    if (rank >= ranks[role]) continue;
    ranks[role] = rank;
    layout.columns[role] = index;
  }
}

void findMetrics(const std::vector<std::string_view>& headings, TableLayout& layout) {
  for (size_t index = 0; index < headings.size(); ++index) {
    if (std::ranges::find(layout.columns, index) != layout.columns.end()) continue;
    auto [name, unit] = nameAndUnit(headings[index]);
    if (layout.has(Column::Calls) && folded(name) == "avg") name = "duration";  // Nsight Systems' summaries.
    auto target = metric::targetOf(name, unit);
    if (!target) continue;
    const auto inFamily = [&](std::string_view family) { return target->key.starts_with(family); };
    if (headings.size() > kWideTable && std::ranges::none_of(kFamilies, inFamily)) continue;
    layout.metrics.push_back({index, std::string(name), std::string(unit), std::move(*target)});
  }
}

void findStalls(const std::vector<std::string_view>& headings, TableLayout& layout) {
  constexpr std::string_view kPrefix = "stall_";
  for (size_t index = 0; index < headings.size(); ++index) {
    std::string heading = lowered(headings[index]);
    std::ranges::replace(heading, ' ', '_');
    if (!heading.starts_with(kPrefix) || contains(heading, "(")) continue;
    const std::string_view reason = std::string_view(heading).substr(kPrefix.size());
    const auto longer = kReasons.find(reason);
    layout.stalls.push_back({index, std::string(longer == kReasons.end() ? reason : longer->second)});
  }
}

bool describeLaunchRows(const std::vector<std::string_view>& headings, TableLayout& layout) {
  findMetrics(headings, layout);
  const auto anyHeading = [&](auto test) {
    return std::ranges::any_of(layout.metrics, test, &MetricColumn::heading);
  };
  const bool raw = anyHeading([](const std::string& heading) { return contains(heading, "__"); });
  const bool onlyTime = layout.metrics.size() == 1 && layout.metrics[0].target.key == metric::kDuration;
  if (layout.metrics.empty() ||
      (!raw && (!layout.has(Column::Name) || (onlyTime && !layout.has(Column::Grid))))) {
    return false;
  }
  if (raw) {
    layout.form = "Nsight Compute raw CSV";
  } else if (anyHeading([](const std::string& heading) { return folded(heading) == "grdx"; }) ||
             layout.has(Column::Calls)) {
    layout.profiler = Profiler::NsightSystems;
    layout.form = "Nsight Systems kernel trace";
  } else {
    layout.profiler = Profiler::Nvprof;
    const bool timed = anyHeading([](const std::string& heading) { return folded(heading) == "duration"; });
    layout.form = timed ? "nvprof GPU trace" : "nvprof metrics";
  }
  layout.width = layout.metrics.back().index + 1;
  return true;
}

std::optional<TableLayout> layoutOf(const std::vector<std::string_view>& headings, char delimiter) {
  if (headings.size() < 2) return std::nullopt;
  TableLayout layout{.delimiter = delimiter, .headings = headings.size()};
  findRoles(headings, layout);
  // A script that adds a column of its own may put a number among the headings too.
  if (figuresAmong(headings) > (layout.has(Column::Name) ? headings.size() / 3 : 0)) return std::nullopt;
  if (layout.has(Column::MetricName) && layout.has(Column::MetricValue) && layout.isDelimited()) {
    const bool ncu =
        layout.has(Column::MetricUnit) || folded(layout.cell(headings, Column::MetricValue)) == "metricvalue";
    layout.kind = TableKind::RowPerMetric;
    layout.profiler = ncu ? Profiler::NsightCompute : Profiler::Nvprof;
    layout.form = ncu ? "Nsight Compute details CSV" : "nvprof summary";
  } else if (layout.has(Column::Source) && layout.has(Column::Address) && layout.has(Column::Executed)) {
    layout.kind = TableKind::RowPerInstruction;
    layout.form = "Nsight Compute source page";
    findStalls(headings, layout);
  } else if (!describeLaunchRows(headings, layout) || (!layout.isDelimited() && !layout.has(Column::Name))) {
    return std::nullopt;
  }
  for (size_t role = 0; role < static_cast<size_t>(Column::Start); ++role)
    layout.width = std::max(layout.width, layout.columns[role].value_or(0) + 1);
  return layout;
}

}  // namespace

std::optional<TableLayout> layoutOf(std::string_view line) {
  if (auto layout = layoutOf(nvprofHeadings(line), kWords)) return layout;
  for (const char delimiter : {',', ';', '\t', '|', kSpaces}) {
    if (line.find(delimiter) == std::string_view::npos) continue;
    const std::vector<std::string_view> headings = splitCells(line, delimiter);
    if (figuresAmong(headings) > headings.size() / 3) continue;
    if (auto layout = layoutOf(headings, delimiter)) return layout;
  }
  return std::nullopt;
}

}  // namespace warpsim::validation
