#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include <warpsim/arch/allocation.hpp>
#include <warpsim/report/format/table.hpp>
#include <warpsim/report/format/text.hpp>
#include <warpsim/report/launch_text.hpp>
#include <warpsim/report/run_report.hpp>

namespace warpsim::report {
namespace {

using validation::Figures;
using validation::FigureUnit;
using Value = std::optional<double>;

constexpr size_t kMostInFull = 3;
constexpr size_t kListedStalls = 4;
/// How many of validation::kFigureNames a launch's row shows, and how many the total.
constexpr size_t kRowFigures = 3;
constexpr size_t kTotalFigures = 6;

Figures measuredOf(const validation::InputLaunch& launch) {
  return launch.measured ? validation::measuredFigures(*launch.measured) : Figures{};
}

std::string differenceText(Value simulated, Value measured, FigureUnit unit) {
  if (!simulated || !measured) return "";
  if (unit == FigureUnit::Percent) return fmt::format("{:+.1f} points", *simulated - *measured);
  return *measured > 0 ? fmt::format("{:+.1f}%", 100 * (*simulated / *measured - 1)) : "";
}

std::string comparisonText(const Figures& simulated, const Figures& measured, bool inFull) {
  Table table{{"<", "simulated", "measured", "difference"}};
  const auto add = [&](std::string_view label, Value predicted, Value counted, FigureUnit unit) {
    if (predicted)
      table.add({std::string(label), figureText(predicted, unit), figureText(counted, unit),
                 differenceText(predicted, counted, unit)});
  };
  for (const auto& name :
       std::span(validation::kFigureNames).first(inFull ? validation::kFigureNames.size() : kTotalFigures)) {
    add(name.label, simulated.*name.member, measured.*name.member, name.unit);
  }
  std::vector<size_t> stalls(inFull ? sim::kStallNames.size() : 0);
  std::iota(stalls.begin(), stalls.end(), 0);
  std::ranges::stable_sort(stalls, std::greater(), [&](size_t stall) {
    return std::max(simulated.stallPct[stall], measured.stallPct[stall]);
  });
  for (const size_t stall : std::span(stalls).first(std::min(stalls.size(), kListedStalls))) {
    add(fmt::format("warps in {}", sim::kStallNames[stall]), simulated.stallPct[stall],
        measured.stallPct[stall], FigureUnit::Percent);
  }
  table.dropIfEmpty(3);
  table.dropIfEmpty(2);
  return table.text("  ");
}

std::string ceilingText(const arch::Occupancy& occupancy) {
  std::vector<std::string> limits;
  for (const arch::Limit limit : occupancy.binding)
    limits.push_back(inWords(arch::kLimitNames[static_cast<size_t>(limit)]));
  return fmt::format("  theoretical occupancy {}: {} per SM, limited by {}\n",
                     percentText(occupancy.theoreticalPct), counted(occupancy.capacity.blocksPerSm, "block"),
                     fmt::join(limits, " and "));
}

std::string launchText(const RunReport& report, size_t position, size_t columns) {
  const validation::InputLaunch& launch = report.input.launches[position];
  const validation::ReplayedLaunch& replayed = report.replayed[position];
  std::string text = fmt::format(
      "\nLaunch {}: {}{}\n  {}\n", launch.index, shortName(launch.info.name, columns - 20),
      launch.weight > 1 ? fmt::format(" ({} times)", launch.weight) : "", shapeText(replayed.shape));
  if (!replayed.simulated) return text + "  failed\n";
  text += ceilingText(arch::calculateOccupancy(report.scenario.gpu, replayed.shape));
  text += '\n' + comparisonText(*replayed.simulated, measuredOf(launch), true);
  text +=
      fmt::format("\n  bound by {} ({}){}\n", report.bindings[position].text, report.bindings[position].id,
                  replayed.notes.empty() ? "" : "\n  approximate: see the notes");
  return report.readings[position] ? text + readingsText(*report.readings[position]) : text;
}

/// Without counters, there is room for each launch's duration.
std::vector<std::string> rowHeadings(bool anyMeasured, bool anyRepeated) {
  std::vector<std::string> headings = {"#", "<kernel", "theoretical"};
  for (const char* heading : {"achieved", "active_warps", "active_cycles"}) {
    headings.emplace_back(heading);
    if (anyMeasured) headings.emplace_back("measured");
  }
  if (!anyMeasured) headings.emplace_back("duration");
  if (anyRepeated) headings.emplace_back("times");
  return headings;
}

std::string launchRows(const RunReport& report, size_t columns) {
  const auto& launches = report.input.launches;
  const bool anyMeasured =
      std::ranges::any_of(launches, [](const auto& launch) { return launch.measured.has_value(); });
  const bool anyRepeated =
      std::ranges::any_of(launches, [](const auto& launch) { return launch.weight > 1; });
  const size_t figureColumns = anyMeasured ? 84 : 72;
  const size_t nameColumns = std::max(columns, kUsualColumns) - figureColumns;
  Table table{rowHeadings(anyMeasured, anyRepeated)};
  for (size_t i = 0; i < launches.size(); ++i) {
    const validation::ReplayedLaunch& replayed = report.replayed[i];
    const Figures measured = measuredOf(launches[i]);
    std::vector<std::string> row = {
        fmt::format("{}{}", replayed.notes.empty() ? "" : "*", launches[i].index),
        shortName(launches[i].info.name, nameColumns),
        replayed.simulated
            ? percentText(arch::calculateOccupancy(report.scenario.gpu, replayed.shape).theoreticalPct)
            : "failed"};
    for (const auto& name : std::span(validation::kFigureNames).first(kRowFigures)) {
      row.push_back(replayed.simulated ? figureText(*replayed.simulated.*name.member, name.unit) : "");
      if (anyMeasured) row.push_back(figureText(measured.*name.member, name.unit));
    }
    if (!anyMeasured)
      row.push_back(figureText(replayed.simulated.value_or(Figures{}).durationNs, FigureUnit::Nanoseconds));
    row.push_back(std::to_string(launches[i].weight));
    table.add(std::move(row));
  }
  return '\n' + table.text();
}

/// When each launch runs in the joint replay, beside its duration alone.
std::string programText(const RunReport& report, size_t columns) {
  const validation::ProgramReplay& program = *report.program;
  if (!program.failure.empty()) return "\nTogether\n  failed\n";
  const auto time = [](Value ns) { return figureText(ns, FigureUnit::Nanoseconds); };
  Table table{{"#", "<kernel", "start", "end", "duration", "alone"}};
  for (size_t i = 0; i < program.launches.size(); ++i) {
    const auto& [start, duration] = program.launches[i];
    const validation::InputLaunch& launch = report.input.launches[i];
    table.add({std::to_string(launch.index),
               shortName(launch.info.name, std::max(columns, kUsualColumns) - 56), time(start),
               time(start + duration), time(duration),
               time(report.replayed[i].simulated.value_or(Figures{}).durationNs)});
  }
  return fmt::format("\nTogether: {} from the first start to the last end, {} busy, {} in kernels\n{}{}",
                     time(program.spanNs()), time(program.busyNs()), time(program.kernelNs()),
                     table.text("  "), wrapped(validation::kConcurrencyCaveat, columns, "  "));
}

/// Each note once, with the launches that it is about.
std::string notesText(const RunReport& report, size_t columns) {
  constexpr size_t kMostNamed = 8;
  std::vector<std::string> notes = report.input.notes;
  notes.insert(notes.end(), report.notes.begin(), report.notes.end());
  std::map<std::string, std::vector<uint64_t>> launchesByNote;
  for (size_t i = 0; i < report.replayed.size(); ++i) {
    for (const auto* sentences : {&report.replayed[i].notes, &report.caveats[i]}) {
      for (const std::string& note : *sentences)
        launchesByNote[note].push_back(report.input.launches[i].index);
    }
  }
  for (const auto& [note, indices] : launchesByNote) {
    const auto named = std::span(indices).first(std::min(indices.size(), kMostNamed));
    notes.push_back(fmt::format(
        "Launch {}{}: {}", fmt::join(named, ", "),
        named.size() < indices.size() ? fmt::format(" and {} more", indices.size() - named.size()) : "",
        note));
  }
  std::string text = notes.empty() ? "" : "\nNotes\n";
  for (const std::string& note : notes) text += wrapped(printableLines(note), columns, "  - ");
  return text;
}

}  // namespace

std::string runText(const RunReport& report, bool details, size_t columns) {
  const arch::Gpu& gpu = report.scenario.gpu;
  std::string text =
      printable(fmt::format("{}: {} at {:.0f} MHz, counted as {} does", gpu.name, counted(gpu.chip.sms, "SM"),
                            gpu.timing.clocks.smMhz, gpu.counter.name));
  for (const auto& [key, value] : report.settings) text += printable(fmt::format(", {}={}", key, value));
  if (report.options.l2 != validation::L2Start::Cold) text += ", with data in L2";
  if (!report.options.useControlBits) text += ", without control bits";
  text += '\n';
  if (details || report.replayed.size() <= kMostInFull) {
    for (size_t i = 0; i < report.replayed.size(); ++i) text += launchText(report, i, columns);
  } else {
    text += launchRows(report, columns);
  }
  const auto total = simulatedTotal(report.input, report.replayed);
  if (total && !report.interrupted &&
      (report.replayed.size() > 1 || report.input.launches.front().weight > 1)) {
    text += (report.program ? "\nAll launches, each alone on the whole GPU\n" : "\nAll launches\n") +
            comparisonText(*total, measuredTotal(report.input).value_or(Figures{}), false);
  }
  if (report.program) text += programText(report, columns);
  return text + notesText(report, columns);
}

}  // namespace warpsim::report
