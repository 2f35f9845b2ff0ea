#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <warpsim/base/quantities.hpp>
#include <warpsim/explain/findings.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::explain {
namespace {

using arch::Limit;

class CeilingCheck {
 public:
  CeilingCheck(const Facts& facts, std::vector<Finding>& findings)
      : facts_(facts),
        sm_(facts.gpu->sm),
        shape_(facts.shape),
        warps_(shape_.warpsPerBlock()),
        blocks_(facts.blocksPerSm),
        findings_(findings) {}

  void checkBlock() {
    const uint64_t threads = shape_.block.count();
    if (threads % kWarpSize != 0 && threads * 10 < uint64_t{warps_} * kWarpSize * 9) {
      add(findings_, "partial_warp", Severity::Caution,
          "A block of {} counts as {}, so {:.0f}% of the lanes that occupancy counts do nothing.",
          counted(threads, "thread"), counted(warps_, "whole warp"),
          100 - 100.0 * static_cast<double>(threads) / (warps_ * kWarpSize));
    }
    if (blocks_ * warps_ == sm_.maxWarps) return;
    if (facts_.binds(Limit::Blocks)) {
      note("block_cap",
           "An SM holds at most {} blocks, however few registers they need, and blocks of {} fill only {} of "
           "its {} warp slots.",
           sm_.maxBlocks, counted(warps_, "warp"), blocks_ * warps_, sm_.maxWarps);
    } else if (facts_.binds(Limit::Warps)) {
      note("block_size_remainder",
           "Blocks of {} warps do not divide the SM's {} warp slots: {} are left over.", warps_, sm_.maxWarps,
           sm_.maxWarps - blocks_ * warps_);
    }
  }

  void checkRegisters() {
    if (!isOnlyBoundBy(Limit::Registers)) return;
    const uint64_t charged = facts_.occupancy.registersPerBlock;
    const uint64_t plain = sm_.registers / (uint64_t{shape_.registers} * warps_ * kWarpSize);
    if (sm_.registerAllocation == arch::RegisterAllocation::Block && plain > blocks_) {
      note("registers_per_block",
           "This GPU rounds a block's warps up to an even number and its registers up to {}, so an SM holds "
           "{} and not {}.",
           charged, counted(blocks_, "block"), plain);
    } else if (blocksWith([](arch::Resources& sm) { sm.doubleUnitRegisters.clear(); }) > blocks_) {
      note("fermi_register_unit",
           "On this GPU, {} registers are among the counts that round up by a double unit, which costs a "
           "block.",
           shape_.registers);
    } else if (blocksWith([](arch::Resources& sm) { sm.partitionedCaching = false; }) > blocks_) {
      notePartitionedCaching();
    } else if (sm_.registers / charged > blocks_) {
      note("register_partitions",
           "The register file is {} separate parts, and what is left over in each is lost: an SM holds {}, "
           "where the total would allow {}.",
           sm_.registerPartitions, counted(blocks_, "block"), sm_.registers / charged);
    } else if (plain > blocks_) {
      note("register_rounding", "{} registers a thread are charged as {}, so an SM holds {} and not {}.",
           shape_.registers, charged / warps_ / kWarpSize, counted(blocks_, "block"), plain);
    }
    if (*facts_.theoreticalPct <= 50 && !facts_.multipliesMatrices && !facts_.fromTriton &&
        facts_.library == nullptr) {
      note("launch_bounds",
           "The compiler took {} registers. Unless __launch_bounds__ names the blocks wanted per SM, it does "
           "not aim for any.",
           shape_.registers);
    }
  }

  void checkSharedMemory() {
    const uint32_t carveout = facts_.occupancy.capacity.carveoutBytes;
    const uint64_t charged = facts_.occupancy.sharedBytesPerBlock;
    checkPrintedSharedLimit(charged);
    if (!isOnlyBoundBy(Limit::SharedMemory)) return;
    if (sm_.sharedBytes / charged > blocks_) {
      add(findings_, "small_carveout", Severity::Caution,
          "Only {} KiB of the SM's {} are set aside as shared memory, which holds {}. A carve-out "
          "preference does that, and so can a barrier that is not aligned.",
          carveout / 1024, sm_.sharedBytes / 1024, counted(blocks_, "block"));
    } else if (shape_.sharedBytes() > 0 && carveout / shape_.sharedBytes() > blocks_) {
      note("shared_rounding",
           "{} bytes of shared memory a block are charged as {}, with rounding{}, so an SM holds {} and not "
           "{}.",
           grouped(static_cast<double>(shape_.sharedBytes())), grouped(static_cast<double>(charged)),
           sm_.reservedSharedBytes > 0 ? " and the driver's reserve" : "", counted(blocks_, "block"),
           carveout / shape_.sharedBytes());
    }
    if (sm_.registerAllocation == arch::RegisterAllocation::Block) {
      note("arguments_in_shared",
           "On this GPU the kernel's arguments take shared memory too; the compiler's figure includes them.");
    }
  }

  void checkOtherLimits() {
    if (isOnlyBoundBy(Limit::Barriers)) {
      note("barrier_pool", "The SM has {} named barriers and each block takes {}, so it holds only {}.",
           sm_.barriers, shape_.barriers, counted(blocks_, "block"));
    }
    if (const uint64_t slots = uint64_t{blocks_} * facts_.gpu->chip.sms; facts_.blocksPerWave < slots) {
      add(findings_, "cluster_placement", Severity::Caution,
          "A cluster of {} must fit in one GPC, so only {} of the chip's {} block slots can be used. "
          "Occupancy does not show the idle ones.",
          shape_.cluster.count(), facts_.blocksPerWave, slots);
    }
    const uint32_t ours = facts_.occupancy.capacity.blocksPerSm;
    const bool readsOneBlock = facts_.knownAchievedPct() && facts_.waves() >= 2 &&
                               std::abs(*facts_.achievedPct / facts_.pctOfBlocks(1) - 1) < 0.03;
    if (facts_.gpu->architecture / 10 == 12 && facts_.hasResources && ours > 2 &&
        (blocks_ == 1 || readsOneBlock)) {
      add(findings_, "one_block_on_blackwell", Severity::Caution,
          "The resources allow {} blocks per SM, yet one runs. One public report from a consumer Blackwell "
          "shows the same, with no known cause.",
          ours);
    } else if (ours != blocks_ && facts_.gpu->architecture < 70 &&
               blocksWith([](arch::Resources& sm) { sm.partitionedCaching = true; }) == blocks_) {
      notePartitionedCaching();
    } else if (facts_.hasResources && ours != blocks_) {
      add(findings_, "limits_disagree", Severity::Caution,
          "The profiler allows {} per SM where the rules of {} give {}; its figure was used.",
          counted(blocks_, "block"), facts_.gpu->name, ours);
    }
  }

 private:
  void checkPrintedSharedLimit(uint64_t charged) {
    const auto limit = facts_.metric(metric::kLimitShared);
    const auto config = facts_.metric(metric::kCarveout);
    if (!limit || !(config > 0) || charged == 0) return;
    if (*limit * static_cast<double>(charged) > *config * 1.01) {
      note("shared_limit_form",
           "This version of Nsight Compute divides the SM's whole shared memory for its block limit of "
           "{:.0f}, and not the {:.0f} KiB in use.",
           *limit, *config / 1024);
    } else if (*limit <= blocks_ + 1 && *limit < sm_.maxBlocks && !facts_.binds(Limit::SharedMemory) &&
               *config * 1.01 < sm_.sharedBytes && *facts_.theoreticalPct < 100) {
      note("carveout_follows",
           "Shared memory looks like a limit ({}) but is none: the driver set aside just enough, {:.0f} KiB, "
           "for the blocks that fit anyway.",
           counted(static_cast<uint64_t>(*limit), "block"), *config / 1024);
    }
  }

  void notePartitionedCaching() {
    note("partitioned_caching",
         "With partitioned global caching a block lives in half an SM, so the number of blocks falls to an "
         "even one, {}.",
         blocks_);
  }

  uint32_t blocksWith(void (*change)(arch::Resources&)) const {
    arch::Gpu gpu{.chip = facts_.gpu->chip, .sm = sm_};
    change(gpu.sm);
    return arch::calculateOccupancy(gpu, shape_).capacity.blocksPerSm;
  }

  bool isOnlyBoundBy(Limit limit) const {
    return facts_.hasResources && facts_.binds(limit) && !facts_.binds(Limit::Warps) &&
           !facts_.binds(Limit::Blocks);
  }

  template <class... Args>
  void note(const char* id, fmt::format_string<Args...> format, Args&&... args) {
    add(findings_, id, Severity::Note, format, std::forward<Args>(args)...);
  }

  const Facts& facts_;
  const arch::Resources& sm_;
  const Shape& shape_;
  uint32_t warps_;
  uint32_t blocks_;
  std::vector<Finding>& findings_;
};

}  // namespace

void findCeilingAnomalies(const Facts& facts, std::vector<Finding>& findings) {
  CeilingCheck check(facts, findings);
  check.checkBlock();
  check.checkRegisters();
  check.checkSharedMemory();
  check.checkOtherLimits();
}

}  // namespace warpsim::explain
