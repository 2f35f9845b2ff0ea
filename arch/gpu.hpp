#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/arch/assignments.hpp>
#include <warpsim/arch/counter_definition.hpp>
#include <warpsim/arch/resources.hpp>
#include <warpsim/arch/timing.hpp>

namespace warpsim::arch {

/// `Given` is a user's value, from --set or from a file that names no origin.
enum class Origin : uint8_t { Measured, Documented, Assumed, Given };
inline constexpr std::array<std::string_view, 4> kOriginNames = {"measured", "documented", "assumed",
                                                                 "given"};

struct Provenance {
  Origin origin = Origin::Assumed;
  std::string source;  ///< The probe, the document, or the reason for the assumption; may be empty.

  auto operator<=>(const Provenance&) const = default;
};

struct Gpu {
  std::string name;
  std::string title;
  std::string checked;        ///< What of it was checked against hardware; empty if nothing was.
  uint32_t architecture = 0;  ///< 90 for sm_90. It says which instructions exist, and nothing else.
  Topology chip;
  Resources sm;
  Timing timing;
  CounterDefinition counter;                     ///< What this GPU's usual profiler counts.
  std::map<std::string, Provenance> provenance;  ///< By key.

  /// A compute capability with a typical chip, not a product.
  bool isGeneration() const { return name.starts_with("sm_"); }
  /// Whether probes measured any of its parameters.
  bool isMeasured() const;
  Provenance provenanceOf(const std::string& key) const;
  void visit(ParameterVisitor& v);
};

/// A product ("h100"), a generation ("sm_90", "9.0"), a name as the driver prints it, or a YAML file.
/// A relative path starts from `folder`.
Gpu loadGpu(const std::string& nameOrFile, const std::filesystem::path& folder = {});

/// The shipped GPU that any of those names stands for: "h100" for "NVIDIA H100 80GB HBM3".
std::optional<std::string> findGpuName(std::string_view name);

/// Adds "(changed)" to the name of a GPU that has a shipped one's name but other parameters, unless probes
/// measured those. loadGpu does this for a user's file.
void markIfChanged(Gpu& gpu);

/// Generations by age, then products by age.
std::vector<Gpu> shippedGpus();

/// Sets one parameter from its text, as --set does. The result is checked by checkGpu, after the last change.
/// The key "counter.definition" takes a preset or a file, and sets all of counter.*.
void setParameter(Gpu& gpu, std::string_view key, std::string_view value);

/// Refuses a combination that makes no sense, with the reason.
void checkGpu(const Gpu& gpu);

/// Every parameter, with its value as setParameter reads it.
std::vector<ParameterValue> parametersOf(const Gpu& gpu);
/// One of them. An unknown key is an Error.
std::string parameterText(const Gpu& gpu, std::string_view key);

/// A file that loadGpu reads back: every parameter with its unit and meaning, grouped by provenance.
std::string gpuFileText(const Gpu& gpu);

}  // namespace warpsim::arch
