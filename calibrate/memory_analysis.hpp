// What the analyses of L1, of latencies and of bandwidths share.
#pragma once

#include <string_view>
#include <vector>

#include <warpsim/calibrate/probed_values.hpp>
#include <warpsim/calibrate/samples.hpp>

namespace warpsim::calibrate {

class MemoryAnalysis {
 public:
  MemoryAnalysis(const Measurements& all, ProbedValues& probed)
      : all_(all), probed_(probed), timing_(probed.gpu().timing), memory_(timing_.memory) {}

 protected:
  static constexpr double kLineBytes = 128;
  static constexpr std::string_view kChase = "chains of dependent loads";
  static constexpr std::string_view kRead = "read_past_l1";

  static double bytesPerNs(const Measurement& stream) {
    requireClear(stream["ns"] > 5000, "the run was too short to time");
    return stream["bytes"] / stream["ns"];
  }

  double inL2Cycles(double smCycles) const { return smCycles * timing_.clocks.l2Mhz / timing_.clocks.smMhz; }

  const Measurement& randomPieces(std::string_view probe, std::string_view op, double bytes) const {
    return all_.first(probe, {{"op", op}, {"piece", bytes}, {"random", 1}});
  }

  std::vector<double> walk(std::string_view probe) const {
    return samples::joined(all_.all(probe), "cycles");
  }

  /// The cycles of one step of a pointer chase that hits in L1: the load and the loop around it.
  double l1Step() const { return samples::median(walk("walk_l1")); }

  const Measurements& all_;
  ProbedValues& probed_;
  const arch::Timing& timing_;
  const arch::Memory& memory_;
};

}  // namespace warpsim::calibrate
