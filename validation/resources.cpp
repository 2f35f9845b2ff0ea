#include <warpsim/validation/resources.hpp>

#include <algorithm>
#include <string>

namespace warpsim::validation {

std::vector<Setting> Resource::scaled(const char* ofAmounts, const char* ofIntervals) const {
  std::vector<Setting> settings;
  for (const std::string_view key : amounts) settings.push_back({std::string(key), ofAmounts});
  for (const std::string_view key : intervals) settings.push_back({std::string(key), ofIntervals});
  return settings;
}

std::span<const Resource> mainResources() {
  static const std::vector<Resource> kResources = {
      {"SMs", "", {"chip.sms"}},
      {"warp slots", "warps_limit", {"sm.max_warps"}},
      {"block slots", "blocks_limit", {"sm.max_blocks", "sm.barriers"}},
      {"registers", "registers_limit", {"sm.registers"}},
      {"shared memory and L1 size",
       "shared_memory_limit",
       {"sm.shared_bytes", "sm.shared_carveouts", "block.max_shared_bytes", "driver.headroom_limit_bytes",
        "l1.bytes"}},
      {"schedulers and their pipes", "issue", {"sm.schedulers"}},
      {"block launch rate",
       "launch_rate",
       {"dispatch.blocks_per_cycle"},
       {"dispatch.sm_interval", "dispatch.warp_interval"}},
      {"SM clock", "", {"clock.sm_mhz"}},
      {"L1 bandwidth",
       "load_store",
       {"l1.lines_per_cycle", "l1.requests_per_cycle", "l1.write_requests_per_cycle",
        "l1.read_bytes_per_cycle", "l1.write_bytes_per_cycle"},
       {"shared.bank_cycles", "lsu.sm_interval", "lsu.issue_interval", "lsu.shared_issue_interval",
        "lsu.control_interval", "sm.barrier_per_warp"}},
      {"L2 size", "", {"l2.bytes"}},
      {"L2 bandwidth",
       "l2",
       {"l2.read_bytes_per_cycle", "l2.write_bytes_per_cycle", "l2.link_bytes_per_cycle", "l2.slices",
        "l2.atomic_sectors_per_cycle"},
       {"l2.atomic_interval", "l2.float_atomic_interval"}},
      {"L2 latency", "", {"l2.latency", "l2.far_latency"}, {}, true},
      {"DRAM bandwidth", "dram", {"dram.bytes_per_cycle"}},
      {"DRAM latency", "", {"dram.latency_ns"}, {}, true},
      {"all limits on occupancy",
       "occupancy_limits",
       {"sm.max_warps", "sm.max_blocks", "sm.barriers", "sm.registers", "sm.shared_bytes",
        "sm.shared_carveouts", "driver.headroom_limit_bytes", "l1.bytes"}},
      {"arithmetic pipes",
       "arithmetic",
       {},
       {"pipe.fp32.interval", "pipe.fp16.interval", "pipe.fp64.interval", "pipe.integer.interval",
        "pipe.integer_multiply.interval", "pipe.special.interval", "pipe.conversion.interval",
        "pipe.uniform.interval", "pipe.branch.interval", "pipe.special_register.interval"}},
      {"tensor cores",
       "tensor",
       {"pipe.wgmma.products_per_cycle", "tensor.fp64_products_per_cycle"},
       {"pipe.tensor.interval"}},
      {"block turnover", "turnover", {"dispatch.latency"}, {}, true},
      {"fixed cost of a launch", "launch_overhead", {"dispatch.kernel_overhead"}, {}, true},
  };
  return kResources;
}

const Resource* findResource(std::string_view id) {
  // The pool of named barriers grows with the block slots.
  const auto found =
      std::ranges::find(mainResources(), id == "barriers_limit" ? "blocks_limit" : id, &Resource::id);
  return id.empty() || found == mainResources().end() ? nullptr : &*found;
}

}  // namespace warpsim::validation
