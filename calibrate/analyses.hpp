// The steps of a calibration, in their order: each may use the parameters that earlier ones found.
#pragma once

#include <string_view>

#include <warpsim/calibrate/findings.hpp>

namespace warpsim::calibrate {

inline constexpr std::string_view kFromDriver = "what the driver reports";

/// Topology, placement, launch rate and latency, release and refill.
void analyseDispatch(const Measurements& measurements, Findings& findings);
/// Schedulers, barriers, pipes, and instruction and constant caches.
void analyseSm(const Measurements& measurements, Findings& findings);
/// Clocks, and the sizes of L2 and DRAM.
void analyseDevice(const Measurements& measurements, Findings& findings);
/// Shared memory, L1, their queues, and the SM's link to L2.
void analyseL1(const Measurements& measurements, Findings& findings);
/// These two are of L2 and DRAM.
void analyseLatencies(const Measurements& measurements, Findings& findings);
void analyseBandwidths(const Measurements& measurements, Findings& findings);

}  // namespace warpsim::calibrate
