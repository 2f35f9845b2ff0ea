#include <warpsim/report/explain/pictures.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <warpsim/base/error.hpp>
#include <warpsim/base/process.hpp>
#include <warpsim/base/remedies.hpp>
#include <warpsim/explain/launch_groups.hpp>
#include <warpsim/report/explain/causal_graph.hpp>
#include <warpsim/report/explain/explain_html.hpp>
#include <warpsim/report/explain/flow_graph.hpp>
#include <warpsim/report/explain/launch_table.hpp>
#include <warpsim/report/explain/perfetto.hpp>
#include <warpsim/report/explain/wording.hpp>
#include <warpsim/report/format/dot.hpp>
#include <warpsim/report/format/html.hpp>
#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

using explain::Explanation;

/// A table of more rows helps nobody, and makes a browser slow.
constexpr size_t kMostListed = 500;
constexpr size_t kNameColumns = 48;

std::string overviewHtml(const std::vector<Explanation>& explanations, size_t pictured) {
  LaunchTable launches = launchTable(explanations, kMostListed, kNameColumns);
  if (pictured < explanations.size())
    launches.legend += fmt::format(" Pictured below: the median launch of {}.", counted(pictured, "row"));
  return htmlSection(grouped(static_cast<double>(explanations.size())) + " launches",
                     htmlText("p", launches.legend, "note") + htmlTable(launches.table));
}

}  // namespace

std::string explanationPage(const std::vector<Explanation>& explanations, const Recordings& recordings,
                            const std::vector<std::string>& notes) {
  const std::vector<size_t> pictured = picturedLaunches(explanations);
  std::string html = htmlList(notes, "warning");
  if (explanations.size() > 1) html += overviewHtml(explanations, pictured.size());
  for (const size_t position : pictured) {
    html += htmlSection(titleOf(explanations[position]),
                        explanationHtml(explanations[position], recordings.forPage(position)));
  }
  return htmlPage("Why occupancy reads what it does", html);
}

std::string explanationDot(const std::vector<Explanation>& explanations) {
  DotGraph graph;
  for (const size_t position : picturedLaunches(explanations)) {
    const Explanation& explanation = explanations[position];
    graph.beginCluster(titleOf(explanation));
    addCausalGraph(graph, explanation);
    const auto [program, instructions] =
        explanation.replayForCode ? explanation.replayForCode()
                                  : explain::ProfiledCode{explanation.program, explanation.instructions};
    if (!program || instructions.empty()) continue;
    graph.beginCluster(
        fmt::format("Launch {}: where its warps wait{}", explanation.launch, samplesText(explanation)));
    addFlowGraph(graph, *program, instructions, explanation.samples.has_value());
  }
  return graph.text();
}

void requireGraphviz() {
  if (!findProgram("dot"))
    fail("an SVG picture needs Graphviz's dot, which is not on PATH: install graphviz, or {}",
         remedy::kWriteDot);
}

std::string explanationSvg(const std::vector<Explanation>& explanations) {
  const ProgramResult drawn = runProgram({"dot", "-Tsvg"}, explanationDot(explanations));
  if (drawn.status != 0) fail("Graphviz's dot failed: {}", drawn.errors);
  return drawn.output;
}

std::string explanationTimeline(const std::vector<Explanation>& explanations, const Recordings& recordings) {
  std::vector<size_t> pictured = picturedLaunches(explanations);
  std::ranges::sort(pictured);
  std::vector<NamedTimeline> timelines;
  for (const size_t position : pictured) {
    if (const sim::Timeline* timeline = recordings.forPerfetto(position))
      timelines.push_back({titleOf(explanations[position]), *timeline});
  }
  if (timelines.empty())
    fail("--timeline: no launch has a model to draw, as the input says too little about them");
  return perfettoTrace(timelines);
}

}  // namespace warpsim::report
