#include <warpsim/report/explain/wording.hpp>

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <unordered_map>

#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

using namespace explain;
using namespace validation;

constexpr double kRoundsToNothing = 0.05;
constexpr double kWorthDecidingPoints = 5;
constexpr double kNotableDrainPct = 10;

const std::unordered_map<std::string_view, std::string_view> kStallWords = {
    {"selected", "issuing"},
    {"not_selected", "waiting their turn"},
    {"wait", "on arithmetic results"},
    {"short_scoreboard", "on shared memory, constants and special functions"},
    {"long_scoreboard", "on global memory"},
    {"math_pipe_throttle", "on a busy arithmetic pipe"},
    {"memory_throttle", "on a full memory queue"},
    {"mio_throttle", "on a full shared-memory queue"},
    {"lg_throttle", "on a full global-memory queue"},
    {"tex_throttle", "on a full texture queue"},
    {"barrier", "at barriers"},
    {"membar", "at fences"},
    {"gmma", "on wgmma"},
    {"sleeping", "asleep"},
    {"branch_resolving", "on branches"},
    {"no_instruction", "on instruction fetch"},
    {"imc_miss", "on the constant cache"},
    {"dispatch_stall", "on the dispatch port"},
    {"misc", "for other reasons"},
    {"drain", "on their last stores"},
};

}  // namespace

bool isWorthShowing(const Cause& cause) {
  return std::abs(cause.points) >= kRoundsToNothing || cause.id == CauseId::Unexplained;
}

bool isWorthDeciding(const Explanation& explanation) {
  return explanation.undecided &&
         (explanation.achievedBasis != Basis::Measured || explanation.causes.empty() ||
          std::abs(explanation.causes.at(0).points) >= kWorthDecidingPoints);
}

bool isNotable(const SideFigure& aside) {
  return aside.id == kDrainingShareId ? aside.value >= kNotableDrainPct : aside.id != kRebuiltAchievedId;
}

bool savesNoTime(const Advice& advice) { return advice.timeChangePct > -1; }

std::string pointsText(double points) {
  return std::abs(points) < kRoundsToNothing ? "0.0" : fmt::format("{:+.1f}", points);
}

std::string placeOf(const HotSpot& spot) {
  if (spot.line == 0) return "";
  return fmt::format("{}:{}", std::filesystem::path(spot.file).filename().string(), spot.line);
}

std::string stallWords(const std::string& reason) {
  const auto known = kStallWords.find(reason);
  return known == kStallWords.end() ? "on " + inWords(reason) : std::string(known->second);
}

std::string samplesText(const Explanation& explanation) {
  return explanation.samples ? ", of " + counted(*explanation.samples, "sample") : "";
}

std::string smsText(const Explanation& explanation) {
  return (explanation.smsAreGuessed ? "a guessed " : "") + counted(explanation.gpu->chip.sms, "SM");
}

std::string undecidedText(const Undecided& undecided) {
  return undecided.text + " To settle it: " + undecided.command;
}

std::string titleOf(const Explanation& explanation) {
  return fmt::format("Launch {}: {}", explanation.launch, shortName(explanation.name));
}

}  // namespace warpsim::report
