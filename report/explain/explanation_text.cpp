#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <warpsim/report/explain/explain_report.hpp>
#include <warpsim/report/explain/wording.hpp>
#include <warpsim/report/format/text.hpp>
#include <warpsim/report/launch_text.hpp>

namespace warpsim::report {
namespace {

using namespace explain;
using namespace validation;

constexpr size_t kShortList = 3;
constexpr double kLeastPoints = 0.5;

std::string instructionOf(const HotSpot& spot) {
  return fmt::format("{} at {}", spot.text, spot.line != 0 ? placeOf(spot) : fmt::format("{:#x}", spot.pc));
}

std::string ceilingText(const Explanation& explanation) {
  static const std::unordered_map<std::string_view, std::string_view> kWords = {
      {"blocks", "the SM's block slots"},
      {"warps", "the SM's warp slots"},
      {"shared_memory", "shared memory"}};
  if (!explanation.blocksPerSm) return "";
  std::vector<std::string_view> binding;
  for (const BlockLimit& limit : explanation.limits) {
    if (limit.binds) binding.push_back(kWords.contains(limit.id) ? kWords.at(limit.id) : limit.id);
  }
  const std::string blocks = counted(*explanation.blocksPerSm, "block") + " per SM";
  if (binding.empty() || explanation.theoreticalPct >= 100) return blocks;
  return fmt::format("{}, limited by {}", blocks, fmt::join(binding, " and "));
}

std::string effectOf(const Advice& advice, std::optional<double> theoreticalPct) {
  std::vector<std::string> parts;
  if (advice.achievedPct) {
    parts.push_back(fmt::format("{:.0f}% achieved of {:.0f}%", *advice.achievedPct, advice.theoreticalPct));
  } else if (std::abs(advice.theoreticalPct - theoreticalPct.value_or(0)) > 0.05) {
    parts.push_back(fmt::format("{:.0f}% theoretical", advice.theoreticalPct));
  }
  if (const auto change = advice.timeChangePct) {
    parts.push_back(std::abs(*change) < 1
                        ? "no faster"
                        : fmt::format("{:.0f}% {} time", std::abs(*change), *change < 0 ? "less" : "more"));
  }
  const std::string figures = parts.empty() ? "" : fmt::format(": {}", fmt::join(parts, ", "));
  if (advice.checked) return fmt::format("{} (simulated; {})", figures, advice.caveat);
  return advice.caveat.empty() ? figures : fmt::format("{} ({})", figures, advice.caveat);
}

class Writer {
 public:
  Writer(const Explanation& explanation, bool details, size_t columns)
      : of_(explanation), details_(details), columns_(columns) {}

  std::string text() {
    heading();
    if (!of_.failure.empty())
      return text_ + wrapped(printable("No explanation: " + of_.failure), columns_, "  ");
    text_ += "\n";
    line("", of_.verdict.text);
    findings(Severity::Impossible, "Impossible: ");
    ledger();
    const size_t before = text_.size();
    if (of_.simulated) {
      for (const std::string& note : of_.notes) line("Approximate: ", note);
    }
    if (details_ ? of_.undecided.has_value() : isWorthDeciding(of_))
      line("Undecided: ", undecidedText(*of_.undecided));
    findings(Severity::Caution, "Caution: ");
    for (const Advice& advice : of_.advice) {
      line(savesNoTime(advice) ? "Not worth it: " : "Try: ",
           advice.change + effectOf(advice, of_.theoreticalPct) + ".");
    }
    findings(Severity::Note, "Note: ");
    asides();
    waits();
    if (text_.size() > before) text_.insert(before, "\n");
    return std::move(text_);
  }

 private:
  void line(std::string_view lead, const std::string& words) {
    text_ += wrapped(printable(words), columns_, fmt::format("  {}", lead));
  }

  void heading() {
    text_ += fmt::format("Launch {}: {}\n", of_.launch,
                         details_ ? printable(of_.name) : shortName(of_.name, columns_ - 16));
    std::vector<std::string> parts;
    if (of_.shape) parts.push_back(shapeText(*of_.shape));
    if (of_.durationNs)
      parts.push_back(durationText(*of_.durationNs) +
                      (of_.achievedBasis == Basis::Simulated ? " simulated" : ""));
    if (of_.gpu) parts.push_back(fmt::format("{} with {}", of_.gpu->name, smsText(of_)));
    if (of_.weight > 1)
      parts.push_back(fmt::format("stands for {} launches", grouped(static_cast<double>(of_.weight))));
    if (!parts.empty()) line("", fmt::format("{}", fmt::join(parts, "; ")));
  }

  void row(std::string_view label, const std::string& figure, const std::string& words) {
    const std::string lead = fmt::format("  {:<21}{:>7}", label, figure);
    text_ += words.empty() ? lead.substr(0, lead.find_last_not_of(' ') + 1) + "\n"
                           : wrapped(printable(words), columns_, lead + "  ");
  }

  void row(const Cause& cause) {
    row(fmt::format("  {}", nameOf(cause.id).label), pointsText(cause.points) + " ", cause.text);
  }

  void ledger() {
    if (!of_.theoreticalPct && !of_.achievedPct) return;
    text_ += "\n";
    if (of_.theoreticalPct) row("theoretical", percentText(*of_.theoreticalPct), ceilingText(of_));
    double rest = 0;
    for (const Cause& cause : of_.causes) {
      if (cause.id == CauseId::Unexplained) continue;
      if (details_ ? isWorthShowing(cause) : std::abs(cause.points) >= kLeastPoints) {
        row(cause);
      } else {
        rest += cause.points;
      }
    }
    if (std::abs(rest) >= 0.05) row("  smaller causes", pointsText(rest) + " ", "");
    if (const auto error = std::ranges::find(of_.causes, CauseId::Unexplained, &Cause::id);
        error != of_.causes.end())
      row(*error);
    if (!of_.achievedPct) return;
    std::string basis(nameOf(of_.achievedBasis));
    if (of_.achievedBasis == Basis::Measured && !of_.causes.empty()) {
      basis +=
          of_.simulated ? "; the causes are simulated" : "; the causes are inferred from the file's totals";
    }
    row("achieved", percentText(*of_.achievedPct),
        of_.achievedBasis == Basis::Inferred ? "inferred, and not measured" : basis);
  }

  void findings(Severity severity, std::string_view lead) {
    for (const Finding& finding : of_.findings) {
      if (finding.severity == severity && !finding.restatesCause) line(lead, finding.text);
    }
  }

  void asides() {
    for (const SideFigure& aside : of_.asides) {
      if (details_ || isNotable(aside)) line("Note: ", aside.text);
    }
  }

  template <class Item, class Words>
  void list(std::string_view lead, const std::vector<Item>& items, Words words) {
    std::vector<std::string> parts;
    for (const Item& item : items) {
      if (details_ ? item.sharePct >= 1 : parts.size() < kShortList && item.sharePct >= 5)
        parts.push_back(fmt::format("{:.0f}% {}", item.sharePct, words(item)));
    }
    if (!parts.empty()) line(lead, fmt::format("{}", fmt::join(parts, "; ")));
  }

  void waits() {
    list(of_.stallBasis == Basis::Simulated ? "Simulated warps wait: " : "Warps wait: ", of_.stalls,
         [](const StallShare& stall) { return stallWords(stall.reason); });
    list("By line: ", of_.lines,
         [](const HotSpot& spot) { return fmt::format("at {}, {}", placeOf(spot), stallWords(spot.stall)); });
    if (details_ || of_.lines.empty()) list("Held up at" + samplesText(of_) + ": ", of_.waits, instructionOf);
    if (details_) list("Waiting for: ", of_.awaited, instructionOf);
    list("Early exits: ", of_.earlyExits,
         [](const HotSpot& spot) { return "of the warps by " + instructionOf(spot); });
  }

  const Explanation& of_;
  bool details_;
  size_t columns_;
  std::string text_;
};

}  // namespace

std::string explanationText(const Explanation& explanation, bool details, size_t columns) {
  return Writer(explanation, details, std::max<size_t>(columns, 60)).text();
}

}  // namespace warpsim::report
