// warpsim-probes: prints raw measurements of CUDA device 0 as lines of JSON, for `warpsim calibrate`.
#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <string_view>

#include "probe.cuh"

namespace warpsim::probes {
namespace {

struct Group {
  std::string_view name;
  std::string_view set;
  void (*run)(const Device&);
};

constexpr Group kGroups[] = {
    {"topology", "timed", probeTopology},
    {"dispatch", "timed", probeDispatch},
    {"issue", "timed", probeIssue},
    {"pipes", "timed", probePipes},
    {"wgmma", "timed", probeGroupMma},
    {"load-store", "timed", probeLoadStore},
    {"synchronization", "timed", probeSynchronization},
    {"fetch", "timed", probeFetch},
    {"latency", "timed", probeLatency},
    {"bandwidth", "timed", probeBandwidth},
    {"contention", "timed", probeContention},
    {"spans", "counted", countSpans},
    {"cold-dispatch", "counted", countDispatch},
    {"cold-fetch", "counted", countFetch},
    {"cold-latency", "counted", countLatency},
    {"cold-traffic", "counted", countTraffic},
    {"backlog", "counted", countBacklog},
};

int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

void describe(const Device& device) {
  const cudaDeviceProp& properties = device.properties();
  // An idle GPU takes a moment to reach its working clock.
  for (int i = 0; i < 50; ++i) measureGigahertz(device);
  int driver = 0;
  check(cudaDriverGetVersion(&driver));
  Record("device")
      .number("format", 1)
      .text("name", properties.name)
      .number("architecture", properties.major * 10 + properties.minor)
      .number("cuda_driver", driver)
      .number("sms", device.sms())
      .number("l2_bytes", properties.l2CacheSize)
      .number("bus_bits", properties.memoryBusWidth)
      .number("dram_mhz", attribute(cudaDevAttrMemoryClockRate) / 1e3)
      .number("sm_mhz", measureGigahertz(device) * 1e3);
}

int usage() {
  std::fputs("usage: warpsim-probes timed|counted|GROUP...\ngroups:", stderr);
  for (const Group& group : kGroups) std::fprintf(stderr, " %s", group.name.data());
  std::fputs("\n", stderr);
  return 2;
}

int run(const std::vector<std::string_view>& names) {
  std::vector<const Group*> chosen;
  for (const std::string_view name : names) {
    const size_t before = chosen.size();
    for (const Group& group : kGroups)
      if (name == group.name || name == group.set) chosen.push_back(&group);
    if (chosen.size() == before) return usage();
  }
  if (chosen.empty()) return usage();
  const Device device;
  if (chosen.front()->set == "timed") describe(device);
  for (const Group* group : chosen) {
    group->run(device);
    std::fflush(stdout);
  }
  return 0;
}

}  // namespace
}  // namespace warpsim::probes

int main(int argc, char** argv) {
  try {
    return warpsim::probes::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpsim-probes: %s\n", error.what());
    return 1;
  }
}
