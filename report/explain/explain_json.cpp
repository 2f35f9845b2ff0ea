#include <algorithm>
#include <utility>

#include <warpsim/base/hash.hpp>
#include <warpsim/report/explain/explain_report.hpp>
#include <warpsim/report/kernel_json.hpp>

namespace warpsim::report {
namespace {

using namespace explain;
using namespace validation;

/// Sets `key` to the converted items, unless there are none.
template <class Item, class Convert>
void setList(Json& json, std::string_view key, const std::vector<Item>& items, Convert convert) {
  if (items.empty()) return;
  Json list = Json::array();
  for (const Item& item : items) list.push(convert(item));
  json.set(key, std::move(list));
}

Json spotJson(const HotSpot& spot) {
  Json json;
  if (spot.instruction) json.set("pc", spot.pc).set("instruction", spot.text);
  if (spot.line != 0) json.set("file", spot.file).set("line", spot.line);
  json.set("share_pct", spot.sharePct);
  if (!spot.stall.empty()) json.set("stall", spot.stall);
  return json;
}

Json adviceJson(const Advice& advice) {
  Json json;
  json.set("id", advice.id)
      .set("change", advice.change)
      .set("basis", advice.checked ? "simulated" : "estimate");
  setShape(json, advice.shape);
  json.set("theoretical_occupancy_pct", advice.theoreticalPct)
      .set("achieved_occupancy_pct", advice.achievedPct)
      .set("time_change_pct", advice.timeChangePct);
  if (!advice.caveat.empty()) json.set("caveat", advice.caveat);
  return json;
}

void setLimits(Json& kernel, const Explanation& explanation) {
  kernel.set("blocks_per_sm", explanation.blocksPerSm)
      .set("theoretical_occupancy_pct", explanation.theoreticalPct);
  if (explanation.limits.empty()) return;
  Json limits;
  Json binding = Json::array();
  for (const BlockLimit& limit : explanation.limits) {
    limits.set(limit.id, limit.blocks);
    if (limit.binds) binding.push(limit.id);
  }
  kernel.set("limits", std::move(limits)).set("limited_by", std::move(binding));
}

void setCauses(Json& kernel, const Explanation& explanation) {
  const std::optional<Undecided>& undecided = explanation.undecided;
  setList(kernel, "causes", explanation.causes, [&](const Cause& cause) {
    Json json;
    json.set("id", nameOf(cause.id).id)
        .set("points", cause.points)
        .set("basis", nameOf(cause.basis))
        .set("text", cause.text);
    if (undecided && std::ranges::count(undecided->causes, cause.id) != 0) json.set("undecided", true);
    return json;
  });
  if (!undecided) return;
  Json json;
  setList(json, "causes", undecided->causes, [](CauseId id) { return nameOf(id).id; });
  kernel.set("undecided", json.set("text", undecided->text).set("command", undecided->command));
}

void setDetails(Json& kernel, const Explanation& explanation) {
  setList(kernel, "findings", explanation.findings, [](const Finding& finding) {
    return Json()
        .set("id", finding.id)
        .set("severity", kSeverityNames[static_cast<size_t>(finding.severity)])
        .set("text", finding.text);
  });
  setList(kernel, "advice", explanation.advice, adviceJson);
  setList(kernel, "asides", explanation.asides, [](const SideFigure& aside) {
    return Json()
        .set("id", aside.id)
        .set("value", aside.value)
        .set("basis", nameOf(aside.basis))
        .set("text", aside.text);
  });
  setList(kernel, "stalls", explanation.stalls, [&](const StallShare& stall) {
    return Json()
        .set("id", stall.reason)
        .set("share_pct", stall.sharePct)
        .set("basis", nameOf(explanation.stallBasis));
  });
  kernel.set("samples", explanation.samples);
  setList(kernel, "waits", explanation.waits, spotJson);
  setList(kernel, "awaited", explanation.awaited, spotJson);
  setList(kernel, "lines", explanation.lines, spotJson);
  setList(kernel, "early_exits", explanation.earlyExits, spotJson);
  setList(kernel, "missing", explanation.missing, std::identity());
  setList(kernel, "notes", explanation.notes, std::identity());
}

Json explanationJson(const Explanation& explanation) {
  Json kernel;
  kernel.set("name", explanation.name)
      .set("input", explanation.source)
      .set("launch", explanation.launch)
      .set("weight", explanation.weight);
  if (!explanation.library.empty()) kernel.set("library", explanation.library);
  if (explanation.hash) kernel.set("hash", hashText(*explanation.hash));
  if (explanation.gpu) kernel.set("gpu", explanation.gpu->name).set("sms", explanation.gpu->chip.sms);
  if (explanation.smsAreGuessed) kernel.set("sms_guessed", true);
  if (explanation.shape) setShape(kernel, *explanation.shape);
  setLimits(kernel, explanation);
  if (explanation.simulated) kernel.set("simulated", figuresJson(*explanation.simulated));
  if (explanation.measured) kernel.set("measured", figuresJson(*explanation.measured));
  if (explanation.achievedBasis == Basis::Inferred)
    kernel.set("inferred", Json().set("achieved_occupancy_pct", explanation.achievedPct));
  if (explanation.approximate) kernel.set("approximate", true);
  if (explanation.failure.empty()) {
    const Verdict& verdict = explanation.verdict;
    kernel.set("verdict", Json().set("occupancy_matters", nameOf(verdict.matters)).set("text", verdict.text));
    if (!verdict.boundBy.empty()) kernel.set("bound_by", verdict.boundBy);
  } else {
    kernel.set("error", explanation.failure);
  }
  setCauses(kernel, explanation);
  setDetails(kernel, explanation);
  return kernel;
}

/// Indents a JSON text as an item of a list in the document.
std::string asListItem(std::string_view json) {
  std::string item;
  for (size_t end = 0; (end = json.find('\n')) != std::string_view::npos; json.remove_prefix(end + 1)) {
    item.append("\n    ").append(json.substr(0, end));
  }
  return item;
}

}  // namespace

void writeExplainJson(const ExplainReport& report, const std::function<void(std::string_view)>& write) {
  Json document = jsonDocument();
  const auto known =
      std::ranges::find_if(report.explanations, [](const Explanation& one) { return one.gpu != nullptr; });
  if (known != report.explanations.end()) document.set("gpu", known->gpu->name);
  document.set("inputs", report.inputs);
  const std::string heading = document.text();
  std::string before = heading.substr(0, heading.rfind("\n}")) + ",\n  \"kernels\": [";
  for (const Explanation& explanation : report.explanations) {
    write(std::exchange(before, ",") + asListItem(explanationJson(explanation).text()));
  }
  write("\n  ]\n}\n");
}

}  // namespace warpsim::report
