// Real H100 launches, each built to have one cause, and each confirmed by a variant without it.
#include <algorithm>

#include <warpsim/base/files.hpp>
#include <warpsim/explain/explain.hpp>
#include <warpsim/validation/profiles/lines.hpp>

#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::explain;
using namespace warpsim::validation;

namespace {

const std::filesystem::path kFolder = "validation/corpus/causes";

struct KnownCause {
  std::string name;
  uint64_t launch;
  uint64_t variant;
  std::string cause;
};

std::vector<KnownCause> knownCauses() {
  const std::string text = readFile(kFolder / "causes.csv", 1 << 16);
  std::vector<KnownCause> known;
  for (Lines lines(text); lines.next();) {
    const std::vector<std::string_view> row = splitCells(lines.text(), ',');
    if (lines.number() == 1) continue;
    known.push_back({std::string(row[0]), std::stoul(std::string(row[1])), std::stoul(std::string(row[2])),
                     std::string(row[3])});
  }
  REQUIRE(known.size() >= 12);
  return known;
}

double gapOf(const Explanation& explanation) {
  return *explanation.achievedPct - *explanation.theoreticalPct;
}

void checkAddsUp(const Explanation& explanation) {
  double points = 0;
  for (const Cause& cause : explanation.causes) points += cause.points;
  CHECK(points == Approx(gapOf(explanation)).margin(1e-9));
  CHECK(explanation.achievedPct == explanation.measured->achievedOccupancyPct);
}

}  // namespace

TEST_CASE("from the capture, the largest cause is right for every launch with a known one") {
  const std::vector<KnownCause> known = knownCauses();
  std::vector<uint64_t> launches;
  for (const KnownCause& one : known) launches.push_back(one.launch);
  const Input input = openInput(kFolder, Selection("", launches));
  const std::vector<Explanation> explanations = explainTraces(input, scenarioFor(input));
  for (size_t i = 0; i < known.size(); ++i) {
    CAPTURE(known[i].name);
    CHECK(nameOf(explanations.at(i).causes.at(0).id).id == known[i].cause);
    CHECK(explanations[i].causes[0].basis == Basis::Simulated);
    checkAddsUp(explanations[i]);
  }
}

TEST_CASE(
    "from Nsight Compute's default text, at least 12 are decided and right, and none is decided and wrong") {
  const std::vector<Explanation> explanations = explainProfile(readProfile(kFolder / "ncu.txt"));
  size_t decided = 0;
  for (const KnownCause& one : knownCauses()) {
    CAPTURE(one.name);
    const Explanation& explanation = explanations.at(one.launch);
    checkAddsUp(explanation);
    CHECK(explanation.causes.at(0).basis == Basis::Inferred);
    CHECK_FALSE(explanation.simulated);
    if (explanation.undecided) {
      CHECK(std::ranges::any_of(explanation.undecided->causes,
                                [&](CauseId id) { return nameOf(id).id == one.cause; }));
    } else {
      CHECK(nameOf(explanation.causes[0].id).id == one.cause);
      ++decided;
    }
  }
  CHECK(decided >= 12);
}

TEST_CASE("on the hardware, each variant closes most of its launch's gap") {
  const std::vector<Explanation> explanations = explainProfile(readProfile(kFolder / "ncu.txt"));
  for (const KnownCause& one : knownCauses()) {
    CAPTURE(one.name);
    const Explanation& launch = explanations.at(one.launch);
    const Explanation& variant = explanations.at(one.variant);
    if (one.cause == "early_release") {
      CHECK(gapOf(launch) > 0);
      CHECK(gapOf(variant) < 0);
    } else {
      CHECK(gapOf(variant) / *variant.theoreticalPct > gapOf(launch) / *launch.theoreticalPct / 2);
    }
  }
}

TEST_CASE("a streaming kernel's waits are charged to its loads") {
  const Input input = openInput("validation/corpus/speed", Selection("", {0}));
  const Explanation explanation = explainTraces(input, scenarioFor(input)).at(0);
  CHECK(explanation.waits.at(0).text.starts_with("FFMA"));
  CHECK(explanation.awaited.at(0).text.starts_with("LDG"));
  CHECK(explanation.awaited[0].sharePct > 30);
}

TEST_CASE("the time of merged launches is the sum of what each of them took") {
  const Input input = openInput("tests/traces/data/capture-1");
  double total = 0;
  for (const Explanation& explanation : explainTraces(input, scenarioFor(input)))
    total += explanation.totalNs();
  CHECK(total == Approx(measuredTotal(input).value().durationNs.value()));
}
