#include <fmt/format.h>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/options.hpp>
#include <warpsim/report/format/json.hpp>
#include <warpsim/report/format/table.hpp>
#include <warpsim/report/format/text.hpp>
#include <warpsim/validation/setting.hpp>

namespace warpsim::cli {
namespace {

std::string capabilityOf(const arch::Gpu& gpu) {
  return fmt::format("{}.{}", gpu.architecture / 10, gpu.architecture % 10);
}

std::string evidenceOf(const arch::Gpu& gpu) {
  if (gpu.isMeasured()) return "yes: measured by probes";
  return gpu.checked.empty() ? "no: documents and assumptions alone" : "in part: " + gpu.checked;
}

report::Json summaryJson(const arch::Gpu& gpu) {
  return report::Json()
      .set("name", gpu.name)
      .set("title", gpu.title)
      .set("compute_capability", capabilityOf(gpu))
      .set("sms", gpu.chip.sms)
      .set("max_warps", gpu.sm.maxWarps)
      .set("max_blocks", gpu.sm.maxBlocks)
      .set("checked_against_hardware", gpu.isMeasured())
      .set("evidence", evidenceOf(gpu));
}

void listGpus(bool asJson) {
  report::Json json = report::Json::array();
  report::Table products{{"<product", "<", "CC", "SMs", "MHz", "GB/s", "<checked against hardware"}};
  report::Table generations{
      {"<generation", "<", "warps", "blocks", "registers", "shared", "<checked against hardware"}};
  for (const arch::Gpu& gpu : arch::shippedGpus()) {
    json.push(summaryJson(gpu).set("kind", gpu.isGeneration() ? "generation" : "product"));
    if (gpu.isGeneration()) {
      generations.add({gpu.name, gpu.title, grouped(gpu.sm.maxWarps), grouped(gpu.sm.maxBlocks),
                       grouped(gpu.sm.registers), fmt::format("{} KiB", gpu.sm.sharedBytes / 1024),
                       evidenceOf(gpu)});
    } else {
      const arch::Timing& timing = gpu.timing;
      products.add(
          {gpu.name, gpu.title, capabilityOf(gpu), grouped(gpu.chip.sms), grouped(timing.clocks.smMhz),
           grouped(timing.clocks.dramMhz * timing.memory.dramBytesPerCycle / 1000), evidenceOf(gpu)});
    }
  }
  printText(asJson ? report::jsonDocument().set("gpus", json).text()
                   : products.text() + "\n" + generations.text());
}

void listDefinitions(bool asJson) {
  report::Json json = report::Json::array();
  report::Table table{{"<definition", "<"}};
  for (const auto& [name, title] : arch::presetDefinitions()) {
    json.push(report::Json().set("name", name).set("title", title));
    table.add({name, title});
  }
  printText(asJson ? report::jsonDocument().set("definitions", json).text() : table.text());
}

report::Json valueJson(std::string_view text) {
  if (text == "true" || text == "false") return text == "true";
  if (const auto count = parseCount(text)) return *count;
  if (const auto number = parseNumber(text)) return *number;
  if (!text.starts_with('[')) return text;
  report::Json list = report::Json::array();
  for (text.remove_prefix(1); text.size() > 1; text.remove_prefix(text.find_first_of(",]") + 1))
    list.push(valueJson(text.substr(0, text.find_first_of(",]"))));
  return list;
}

report::Json parametersJson(const arch::Gpu& gpu) {
  report::Json parameters;
  for (const auto& [parameter, value] : arch::parametersOf(gpu)) {
    const arch::Provenance provenance = gpu.provenanceOf(parameter.key);
    parameters.set(parameter.key,
                   report::Json()
                       .set("value", valueJson(value))
                       .set("unit", parameter.unit)
                       .set("meaning", parameter.meaning)
                       .set("origin", arch::kOriginNames[static_cast<size_t>(provenance.origin)])
                       .set("source", provenance.source));
  }
  return parameters;
}

int showGpus(const Arguments& arguments) {
  const bool asJson = arguments.has("json");
  if (arguments.operands.empty()) {
    if (arguments.has("set")) failUsage("--set needs the NAME of a GPU to change");
    arguments.has("definitions") ? listDefinitions(asJson) : listGpus(asJson);
    return 0;
  }
  if (arguments.has("definitions")) failUsage("--definitions takes no NAME");
  arch::Gpu gpu = arch::loadGpu(arguments.operands.front());
  for (const validation::Setting& setting : settingsOf(arguments)) applySetting(setting, gpu);
  arch::checkGpu(gpu);
  if (arguments.has("set")) {
    gpu.checked.clear();
    arch::markIfChanged(gpu);
  }
  printText(asJson ? report::jsonDocument()
                         .set("gpu", gpu.name)
                         .set("title", gpu.title)
                         .set("parameters", parametersJson(gpu))
                         .text()
                   : arch::gpuFileText(gpu));
  return 0;
}

}  // namespace

Command gpusCommand() {
  return {
      .name = "gpus",
      .summary = "list the GPUs, or print one's parameters",
      .description =
          "Without NAME, lists the products and generations, and says which were checked against hardware.\n"
          "With the NAME of one, or a file, prints every parameter with its unit and origin, as a file that "
          "--gpu reads back.",
      .operands = {"[NAME]", 0, 1},
      .options = {{.name = "set", .value = "KEY=VALUE", .help = "change a parameter first", .repeats = true},
                  {"definitions", "", "list the counter definitions instead"}},
      .examples = {{"warpsim gpus", "List them."},
                   {"warpsim gpus h100 --set sm.max_warps=96 > wide.yaml",
                    "Write a GPU of your own, to edit and to give to --gpu."}},
      .run = showGpus,
  };
}

}  // namespace warpsim::cli
