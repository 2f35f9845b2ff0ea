#include <warpsim/calibrate/analyses.hpp>

namespace warpsim::calibrate {

void analyseDevice(const Measurements& all, ProbedValues& probed) {
  const auto longestRun = [&]() -> const Measurement& { return all.first("spin", {{"grid", 1}}); };
  probed.count("clock.sm_mhz", "the SM's clock against the global timer",
               [&] { return all.device()["sm_mhz"]; });
  probed.count("clock.dram_mhz", kFromDriver, [&] { return all.device()["dram_mhz"]; });
  probed.count("l2.bytes", kFromDriver, [&] { return all.device()["l2_bytes"]; });
  // The bus moves data on both edges of the clock.
  probed.count("dram.bytes_per_cycle", kFromDriver, [&] { return all.device()["bus_bits"] / 8 * 2; });
  constexpr std::string_view kHow = "cycle counters of L2 and DRAM";
  probed.count("clock.l2_mhz", kHow,
               [&] { return longestRun()["lts__cycles_elapsed.avg.per_second"] / 1e6; });
  const auto units = [&](std::string_view unit) {
    return longestRun()[fmt::format("{}__cycles_elapsed.sum.per_second", unit)] /
           longestRun()[fmt::format("{}__cycles_elapsed.avg.per_second", unit)];
  };
  probed.count("l2.slices", kHow, [&] { return units("lts"); });
  probed.count("dram.channels", kHow, [&] { return units("dram"); });
}

}  // namespace warpsim::calibrate
