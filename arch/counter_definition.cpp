#include <fmt/format.h>

#include <warpsim/arch/assignments.hpp>
#include <warpsim/arch/counter_definition.hpp>
#include <warpsim/arch/file_library.hpp>
#include <warpsim/base/remedies.hpp>

namespace warpsim::arch {
namespace {

constexpr std::string_view kPrefix = "counter.";

void visitStates(ParameterVisitor& v, std::string_view group, std::string_view meaning, StateSet& states) {
  for (size_t state = 0; state < kWarpStates; ++state) {
    bool counted = (states >> state & 1) != 0;
    v.flag({fmt::format("{}{}.{}", kPrefix, group, kWarpStateNames[state]), "", meaning}, counted);
    states = (states & ~(1u << state)) | StateSet{counted} << state;
  }
}

StateSet statesListed(const YamlNode& list) {
  StateSet states = 0;
  for (const YamlNode& item : list.items())
    states |= 1u << item.choice({kWarpStateNames[0], kWarpStateNames[1], kWarpStateNames[2]});
  return states;
}

void applyFile(const LoadedFile& file, CounterDefinition& definition) {
  definition.name = file.name;
  std::vector<Assignment> assignments;
  for (const YamlNode& entry : file.root->entries()) {
    const std::string& key = entry.key();
    if (key == "format" || key == "name" || key == "title" || key == "inherits") continue;
    if (entry.isList() && (key == "warps" || key == "cycles")) {
      (key == "warps" ? definition.warpStates : definition.cycleStates) = statesListed(entry);
    } else {
      appendAssignments(entry, key == "counter" || key.starts_with(kPrefix) ? "" : std::string(kPrefix),
                        assignments);
    }
  }
  assign([&](ParameterVisitor& v) { definition.visit(v); }, assignments);
}

}  // namespace

void CounterDefinition::visit(ParameterVisitor& v) {
  visitStates(v, "warps", "active_warps sums the warps in this state", warpStates);
  visitStates(v, "cycles", "a warp in this state makes a cycle count in active_cycles", cycleStates);
  v.flag({"counter.over_elapsed_cycles", "", "occupancy is a mean over elapsed cycles, not over active ones"},
         countsIdleCycles);
  v.choice({"counter.level", "", "counted per SM, or per scheduler's sub-partition"}, level,
           {"sm", "partition"});
  v.choice({"counter.sampling", "", "SMs that are read: all, the first few, or a few evenly spread"},
           sampling, {"all", "first", "spread"});
  v.count({"counter.sampled_sms", "SMs", "how many, unless all are", 1, 4096}, sampledSms);
  v.flag({"counter.scale_sample", "", "the sample's sums are scaled up to all SMs"}, scalesSample);
  v.count({"counter.scaled_sms", "SMs", "the count that they are scaled to; 0 is the chip's own", 0, 4096},
          scaledSms);
  v.choice({"counter.average", "", "ratio of the sums, or mean of each SM's ratio with idle SMs as 0"},
           average, {"pooled", "per_sm"});
  v.flag({"counter.separate_passes", "",
          "warps, active cycles and elapsed cycles each come from a run of their own"},
         separatePasses);
  v.real({"counter.pass_variation", "share", "standard deviation of a run's length", 0, 1}, passVariation);
  v.real({"counter.pass_variation_cycles", "cycles",
          "the same, for the part that is independent of the length", 0, 1e9},
         passVariationCycles);
  v.choice(
      {"counter.clamp", "", "occupancy is cut off at 100% or at the theoretical figure, efficiency at 100%"},
      clamp, {"none", "full", "theoretical"});
  v.choice({"counter.theoretical", "",
            "the hardware's rule, or one that charges registers for an even number of warps"},
           theoretical, {"hardware", "even_warps"});
}

void CounterDefinition::check() const {
  if (warpStates == 0) fail("counter.warps: active_warps must sum at least one warp state");
  if (cycleStates == 0) fail("counter.cycles: at least one warp state must make a cycle count");
}

CounterDefinition loadDefinition(const std::string& nameOrFile, const std::filesystem::path& folder) {
  const FileLibrary library{
      "counter definition", remedy::kListDefinitions, shippedDefinitionFiles(),
      [](std::string_view name) { return findShipped(shippedDefinitionFiles(), name); }};
  CounterDefinition definition;
  const std::vector<LoadedFile> chain = library.loadChain(nameOrFile, folder);
  for (const LoadedFile& file : chain) applyFile(file, definition);
  chain.back().root->blame([&] { definition.check(); });
  return definition;
}

std::vector<Preset> presetDefinitions() {
  std::vector<Preset> presets;
  for (const ShippedFile& file : shippedDefinitionFiles())
    presets.push_back({std::string(file.name()), file.root()->at("title").text()});
  return presets;
}

}  // namespace warpsim::arch
