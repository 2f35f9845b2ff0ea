// The steps of a calibration, in their order: each may use the parameters that earlier ones found.
#pragma once

#include <string_view>

#include <warpsim/calibrate/probed_values.hpp>

namespace warpsim::calibrate {

inline constexpr std::string_view kFromDriver = "what the driver reports";

/// Topology, placement, launch rate and latency, release and refill.
void analyseDispatch(const Measurements& measurements, ProbedValues& probed);
/// Schedulers, barriers, pipes, and instruction and constant caches.
void analyseSm(const Measurements& measurements, ProbedValues& probed);
/// Clocks, and the sizes of L2 and DRAM.
void analyseDevice(const Measurements& measurements, ProbedValues& probed);
/// Shared memory, L1, their queues, and the SM's link to L2.
void analyseL1(const Measurements& measurements, ProbedValues& probed);
/// The latencies, and then the bandwidths, of L2 and DRAM.
void analyseLatencies(const Measurements& measurements, ProbedValues& probed);
void analyseBandwidths(const Measurements& measurements, ProbedValues& probed);

}  // namespace warpsim::calibrate
