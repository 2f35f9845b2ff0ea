#include <warpsim/cli/views/explain/pictures.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include <warpsim/base/error.hpp>
#include <warpsim/base/parallel.hpp>
#include <warpsim/base/process.hpp>
#include <warpsim/cli/views/explain/causal_graph.hpp>
#include <warpsim/cli/views/explain/explain_html.hpp>
#include <warpsim/cli/views/explain/flow_graph.hpp>
#include <warpsim/cli/views/explain/perfetto.hpp>
#include <warpsim/cli/views/format/dot.hpp>
#include <warpsim/cli/views/format/html.hpp>
#include <warpsim/cli/views/format/text.hpp>
#include <warpsim/sim/observers/timeline.hpp>

namespace warpsim::cli {
namespace {

using validation::Explanation;

/// A table of more launches helps nobody, and makes a browser slow.
constexpr size_t kMostListed = 500;

std::vector<size_t> longestLaunches(const std::vector<Explanation>& explanations, size_t most) {
  std::vector<size_t> positions(explanations.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::stable_sort(positions, std::greater(), [&](size_t position) {
    return explanations[position].durationNs.value_or(0) * static_cast<double>(explanations[position].weight);
  });
  positions.resize(std::min(positions.size(), most));
  return positions;
}

std::optional<sim::Timeline> timelineOf(const Explanation& explanation, const sim::TimelineLimits& limits) {
  if (!explanation.watch) return std::nullopt;
  sim::TimelineRecorder recorder(limits);
  explanation.watch({&recorder});
  return recorder.timeline();
}

std::string titleOf(const Explanation& explanation) {
  return fmt::format("Launch {}: {}", explanation.launch, shortName(explanation.name));
}

}  // namespace

std::vector<size_t> picturedLaunches(const std::vector<Explanation>& explanations) {
  return longestLaunches(explanations, kMostPictured);
}

std::string explanationPage(const std::vector<Explanation>& explanations, unsigned jobs) {
  const std::vector<size_t> pictured = picturedLaunches(explanations);
  const auto sections = parallelMap(pictured.size(), jobs, [&](size_t i) {
    const Explanation& explanation = explanations[pictured[i]];
    const auto timeline =
        timelineOf(explanation, {.bins = 128, .rows = 160, .blocks = 0, .followedWarps = 512});
    return htmlSection(titleOf(explanation), explanationHtml(explanation, timeline));
  });
  std::string html;
  if (explanations.size() > 1) {
    const std::vector<size_t> listed = longestLaunches(explanations, kMostListed);
    const std::string note =
        fmt::format("The {} that take longest are listed, and the first {} are pictured below.",
                    listed.size(), pictured.size());
    html = htmlSection(fmt::format("{} launches", grouped(static_cast<double>(explanations.size()))),
                       (pictured.size() < explanations.size() ? htmlText("p", note, "note") : "") +
                           launchesHtml(explanations, listed));
  }
  for (const std::string& section : sections) html += section;
  return htmlPage("Why occupancy reads what it does", html);
}

std::string explanationDot(const std::vector<Explanation>& explanations) {
  DotGraph graph;
  for (const size_t position : picturedLaunches(explanations)) {
    const Explanation& explanation = explanations[position];
    graph.beginCluster(titleOf(explanation));
    addCausalGraph(graph, explanation);
    if (!explanation.program || explanation.instructions.empty()) continue;
    graph.beginCluster(fmt::format("Launch {}: where its warps wait", explanation.launch));
    addFlowGraph(graph, *explanation.program, explanation.instructions);
  }
  return graph.text();
}

std::string explanationSvg(const std::vector<Explanation>& explanations) {
  if (!findProgram("dot"))
    fail("--svg needs Graphviz's dot, which is not on PATH: install graphviz, or use --dot");
  const ProgramResult drawn = runProgram({"dot", "-Tsvg"}, explanationDot(explanations));
  if (drawn.status != 0) fail("Graphviz's dot failed: {}", drawn.errors);
  return drawn.output;
}

std::string explanationTimeline(const std::vector<Explanation>& explanations, unsigned jobs) {
  std::vector<size_t> pictured = picturedLaunches(explanations);
  std::erase_if(pictured, [&](size_t position) { return !explanations[position].watch; });
  if (pictured.empty())
    fail("--timeline: no launch has a model to draw, as the input says too little about them");
  std::ranges::sort(pictured);
  sim::TimelineLimits limits;
  limits.blocks /= pictured.size();
  limits.followedWarps /= pictured.size();
  return perfettoTrace(parallelMap(pictured.size(), jobs, [&](size_t i) {
    const Explanation& explanation = explanations[pictured[i]];
    return NamedTimeline{titleOf(explanation), *timelineOf(explanation, limits)};
  }));
}

}  // namespace warpsim::cli
