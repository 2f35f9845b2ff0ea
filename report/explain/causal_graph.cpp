#include <warpsim/report/explain/causal_graph.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <warpsim/report/explain/wording.hpp>
#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

using explain::Explanation;
using validation::CauseId;

constexpr std::string_view kFigureStyle = R"(fillcolor="#dce8fc" color="#2f6fde" fontsize=13)";
constexpr std::string_view kBindingStyle = R"(fillcolor="#fdebd3" color="#e8912d" penwidth=2)";

/// What the launch asks of the resource behind a limit; empty where each block takes one.
std::string demandOn(const std::string& limit, const Shape& shape) {
  if (limit == "warps") return fmt::format("{} threads per block", shape.block.count());
  if (limit == "registers") return fmt::format("{} registers per thread", shape.registers);
  if (limit == "shared_memory")
    return bytesText(static_cast<double>(shape.sharedBytes())) + " shared per block";
  if (limit == "barriers") return fmt::format("{} barriers per block", shape.barriers);
  return "";
}

void addLimits(DotGraph& graph, const Explanation& explanation) {
  for (const auto& [id, blocks, binds] : explanation.limits) {
    graph.node(id, {"limit of " + inWords(id), counted(blocks, "block") + " per SM"},
               binds ? kBindingStyle : "");
    graph.edge(id, "theoretical", binds ? kBindingStyle : "style=dashed");
    const std::string demand = explanation.shape ? demandOn(id, *explanation.shape) : "";
    if (demand.empty()) continue;
    graph.node("demand " + id, {demand}, "fillcolor=white");
    graph.edge("demand " + id, id);
  }
}

std::vector<std::string> nodesMovedBy(CauseId cause) {
  if (cause == CauseId::CounterGating) return {"active_cycles"};
  if (cause == CauseId::SmSampling || cause == CauseId::ReplaySkew) return {"active_warps", "active_cycles"};
  if (cause == CauseId::Clamp || cause == CauseId::ProfilerFormula || cause == CauseId::Unexplained)
    return {"achieved"};
  return {"active_warps"};
}

void addCause(DotGraph& graph, const validation::Cause& cause) {
  const auto& [id, label] = nameOf(cause.id);
  const bool known = cause.id != CauseId::Unexplained;
  const std::string_view colour = !known ? "#9aa5b4" : cause.points < 0 ? "#d1495b" : "#2a9d6f";
  const std::string weight =
      fmt::format("color=\"{}\" penwidth={:.1f}", colour, 1 + std::min(std::abs(cause.points) / 8, 5.0));
  graph.node(id, {std::string(label), pointsText(cause.points) + " points", std::string(nameOf(cause.basis))},
             fmt::format(R"(color="{0}" fillcolor="{0}22")", colour));
  graph.edge("theoretical", id, weight);
  for (const std::string& moved : nodesMovedBy(cause.id)) graph.edge(id, moved, weight);
}

std::string knownPercent(const std::optional<double>& percent) {
  return percent ? percentText(*percent) : "unknown";
}

}  // namespace

void addCausalGraph(DotGraph& graph, const Explanation& explanation) {
  addLimits(graph, explanation);
  graph.node("theoretical", {"theoretical occupancy", knownPercent(explanation.theoreticalPct)},
             kFigureStyle);
  graph.node("active_warps", {"active_warps", "numerator"}, "shape=ellipse");
  graph.node("active_cycles", {"active_cycles", "denominator"}, "shape=ellipse");
  graph.node("achieved",
             {"achieved occupancy", knownPercent(explanation.achievedPct),
              std::string(nameOf(explanation.achievedBasis))},
             kFigureStyle);
  graph.edge("theoretical", "active_warps", "style=dashed");
  graph.edge("active_warps", "achieved");
  graph.edge("active_cycles", "achieved");
  for (const validation::Cause& cause : explanation.causes) {
    if (isWorthShowing(cause)) addCause(graph, cause);
  }
}

}  // namespace warpsim::report
