// What a profiler means by active_warps and active_cycles.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/arch/parameter.hpp>
#include <warpsim/arch/residency.hpp>

namespace warpsim::arch {

inline constexpr std::array<std::string_view, kWarpStates> kWarpStateNames = {"launching", "running",
                                                                              "draining"};
inline constexpr StateSet kAllStates = (1 << kWarpStates) - 1;

enum class CounterLevel : uint8_t { Sm, Partition };
enum class SmSampling : uint8_t { All, First, Spread };
enum class SmAverage : uint8_t { Pooled, PerSm };
enum class Clamp : uint8_t { None, Full, Theoretical };
enum class TheoreticalFormula : uint8_t { Hardware, EvenWarps };

/// As constructed, it reads the true residency.
struct CounterDefinition {
  std::string name = "resident";
  StateSet warpStates = kAllStates;   ///< What active_warps sums.
  StateSet cycleStates = kAllStates;  ///< A warp in one of these makes a cycle count in active_cycles.
  bool countsIdleCycles = false;      ///< Occupancy is over elapsed cycles, not active ones.
  CounterLevel level = CounterLevel::Sm;
  SmSampling sampling = SmSampling::All;
  uint32_t sampledSms = 1;
  bool scalesSample = true;
  uint32_t scaledSms = 0;  ///< The SMs that the profiler believes the chip to have; 0 if it is right.
  SmAverage average = SmAverage::Pooled;
  bool separatePasses = false;
  double passVariation = 0.005;
  double passVariationCycles = 0;
  Clamp clamp = Clamp::None;
  TheoreticalFormula theoretical = TheoreticalFormula::Hardware;

  void visit(ParameterVisitor& v);
  /// Refuses a definition that can count nothing.
  void check() const;
  bool operator==(const CounterDefinition&) const = default;
};

/// A preset ("ncu") or a YAML file. A relative path starts from `folder`.
CounterDefinition loadDefinition(const std::string& nameOrFile, const std::filesystem::path& folder = {});

struct Preset {
  std::string name;
  std::string title;
};
std::vector<Preset> presetDefinitions();

}  // namespace warpsim::arch
