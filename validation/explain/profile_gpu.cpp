#include <warpsim/validation/explain/profile_gpu.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include <warpsim/arch/allocation.hpp>
#include <warpsim/base/error.hpp>
#include <warpsim/validation/conditions.hpp>
#include <warpsim/validation/explain/facts.hpp>
#include <warpsim/validation/multiples.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::validation {
namespace {

using Launches = std::span<const MeasuredLaunch* const>;

constexpr uint32_t kMostSms = 4096;
constexpr size_t kLaunchesCompared = 64;

uint32_t wholeOf(std::optional<double> value) {
  return static_cast<uint32_t>(std::min(std::round(value.value_or(0)), 4e9));
}

const std::vector<arch::Gpu>& knownGpus() {
  static const std::vector<arch::Gpu> gpus = arch::shippedGpus();
  return gpus;
}

bool isProduct(const arch::Gpu& gpu) { return !gpu.isGeneration(); }

struct SmRange {
  double least = 1;
  double most = kMostSms;

  bool has(uint32_t sms) const { return least <= sms && sms <= most; }
  bool isNarrow() const { return most <= least * 1.1; }
  /// A bound that contradicts the earlier ones is dropped.
  void narrow(double from, double to) {
    const SmRange both{std::max(least, std::ceil(from)), std::min(most, std::floor(to))};
    if (both.least <= both.most) *this = both;
  }
};

SmRange smRangeOf(Launches launches) {
  SmRange range;
  for (const MeasuredLaunch* launch : launches) {
    if (const auto sms = smsOf(*launch)) return {static_cast<double>(*sms), static_cast<double>(*sms)};
    const auto waves = launch->metric(metric::kWaves);
    const auto blocksPerSm = printedBlocksPerSm(*launch, nullptr);
    if (waves && blocksPerSm && launch->grid && launch->metric(metric::kClusterSize).value_or(0) <= 1) {
      // Waves are printed to two decimals.
      const double smWaves = static_cast<double>(launch->grid->count()) / *blocksPerSm;
      range.narrow(smWaves / (*waves + 0.00501), smWaves / std::max(*waves - 0.00501, 1e-9));
    }
    const auto sum = launch->metric(metric::kElapsedCyclesSum);
    const auto most = launch->metric(metric::kSmElapsedCycles);
    if (sum && most > 0) range.narrow(*sum / *most - 1e-6, *sum / *most * 1.01 + 1);
  }
  return range;
}

bool reproduces(const arch::Gpu& gpu, const MeasuredLaunch& launch) {
  const std::optional<Shape> shape = shapeOf(launch, &gpu);
  if (!shape || !launch.failure.empty()) return true;
  const arch::Occupancy ours = arch::calculateOccupancy(gpu, *shape);
  const auto agrees = [&](metric::Key key, double value) {
    return std::abs(launch.metric(key).value_or(value) - value) < kPrintedRounding;
  };
  const double blocks = printedBlocksPerSm(launch, &gpu).value_or(ours.capacity.blocksPerSm);
  return ours.refusal.empty() && blocks <= gpu.sm.maxBlocks &&
         agrees(metric::kLimitBlocks, gpu.sm.maxBlocks) &&
         agrees(metric::kLimitWarps, ours.limit(arch::Limit::Warps)) &&
         agrees(metric::kTheoreticalPct, 100 * blocks * ours.warpsPerBlock / gpu.sm.maxWarps);
}

/// Without a clock that no GPU has, as where the file has lost its units.
Conditions plausibleConditions(Launches launches) {
  Conditions conditions = conditionsOf(launches);
  for (std::optional<double>* mhz : {&conditions.smMhz, &conditions.l2Mhz, &conditions.dramMhz}) {
    if (!(*mhz >= 1 && *mhz <= 1e5)) mhz->reset();
  }
  return conditions;
}

/// A product with this SM count, and of those the one with the nearest DRAM clock; or else a generation.
const arch::Gpu* bestMatch(Launches launches, const SmRange& sms) {
  const uint32_t architecture = launches[0]->architecture;
  const bool printsLimits = launches[0]->metric(metric::kLimitBlocks).has_value();
  const std::optional<double> dramMhz = plausibleConditions(launches).dramMhz;
  const auto rank = [&](const arch::Gpu& gpu) {
    const double clockGap = dramMhz ? std::abs(gpu.timing.clocks.dramMhz - *dramMhz) : 0;
    const bool hasClock = !isProduct(gpu) || architecture == 0 || clockGap <= 0.3 * dramMhz.value_or(1);
    return std::tuple(!hasClock, !isProduct(gpu), isProduct(gpu) ? clockGap : 0);
  };
  const arch::Gpu* best = nullptr;
  for (const arch::Gpu& gpu : knownGpus()) {
    if (isProduct(gpu) ? !sms.isNarrow() || !sms.has(gpu.chip.sms) : architecture == 0 && !printsLimits)
      continue;
    const auto fits = [&](const MeasuredLaunch* launch) { return reproduces(gpu, *launch); };
    // Nsight Compute knows nothing before Pascal.
    const bool tooOld = launches[0]->profiler == Profiler::NsightCompute && gpu.architecture < 61;
    if (architecture != 0
            ? gpu.architecture != architecture
            : tooOld ||
                  !std::ranges::all_of(launches.first(std::min(launches.size(), kLaunchesCompared)), fits)) {
      continue;
    }
    if (best == nullptr || rank(gpu) < rank(*best)) best = &gpu;
  }
  return best;
}

std::optional<arch::Gpu> gpuOf(Launches launches, const SmRange& sms, ProfileGpu& result) {
  const MeasuredLaunch& first = *launches[0];
  if (const auto name = arch::findGpuName(first.gpu); name && !first.gpu.empty()) return arch::loadGpu(*name);
  const arch::Gpu* match = bestMatch(launches, sms);
  if (match == nullptr) {
    const std::string lack =
        first.architecture != 0
            ? fmt::format("compute capability {:.1f} is unknown to warpsim", first.architecture / 10.0)
        : first.gpu.empty() ? "the file names neither the GPU nor its compute capability"
                            : fmt::format("the file gives no compute capability for its GPU, {}", first.gpu);
    result.missing.push_back(lack +
                             "; give --gpu with a product that 'warpsim gpus' lists, or a generation and its "
                             "size, as in --gpu sm_86 --set chip.sms=82");
    return std::nullopt;
  }
  if (first.architecture == 0) {
    result.missing.push_back(fmt::format(
        "the file gives no compute capability; {} was taken, as it fits the file's {}. "
        "--gpu names another",
        match->name, isProduct(*match) ? fmt::format("{} SMs", match->chip.sms) : "block limits"));
  }
  return *match;
}

uint32_t smCountOf(const arch::Gpu& gpu, const SmRange& sms, ProfileGpu& result) {
  if (sms.has(gpu.chip.sms) && (isProduct(gpu) || sms.least == sms.most)) return gpu.chip.sms;
  const double middle = sms.least == sms.most ? sms.least : std::round((sms.least + sms.most) / 4) * 2;
  const auto count =
      static_cast<uint32_t>(sms.isNarrow() ? middle : std::clamp<double>(gpu.chip.sms, sms.least, sms.most));
  if (sms.least != sms.most) {
    result.smsAreGuessed = true;
    const std::string bounds =
        sms.most < kMostSms ? fmt::format(", and its waves allow {} to {}", sms.least, sms.most) : "";
    result.missing.push_back(
        fmt::format("the file gives no SM count{}; {} were taken. --set chip.sms=N gives it", bounds, count));
  }
  return std::min(count, kMostSms);
}

uint32_t nearestCarveout(const arch::Gpu& gpu, double bytes) {
  return std::ranges::min(arch::carveoutSizes(gpu.sm), {},
                          [&](uint32_t size) { return std::abs(size - bytes); });
}

/// Sizes are printed rounded, and a few bytes too many can cost a block. The roundest size that would print
/// the same is the likeliest.
uint32_t unrounded(std::optional<double> bytes, double rounding) {
  for (uint32_t unit = 1024; unit > 1 && bytes; unit /= 2) {
    const double round = std::round(*bytes / unit) * unit;
    if (std::abs(round - *bytes) <= rounding) return wholeOf(round);
  }
  return wholeOf(bytes);
}

}  // namespace

std::optional<uint32_t> printedBlocksPerSm(const MeasuredLaunch& launch, const arch::Gpu* gpu) {
  if (!launch.block || launch.block->count() == 0 || launch.block->count() > 1 << 16) return std::nullopt;
  const double warps = Shape{.block = *launch.block}.warpsPerBlock();
  std::optional<double> blocks;
  if (const auto all = launch.metric(metric::kTheoreticalWarps)) {
    blocks = *all / warps;
  } else if (const auto pct = launch.metric(metric::kTheoreticalPct); pct && gpu != nullptr) {
    blocks = *pct / 100 * gpu->sm.maxWarps / warps;
  }
  if (!blocks || wholeOf(blocks) == 0 || (gpu != nullptr && wholeOf(blocks) * warps > gpu->sm.maxWarps))
    return std::nullopt;
  return wholeOf(blocks);
}

std::optional<Shape> shapeOf(const MeasuredLaunch& launch, const arch::Gpu* gpu) {
  if (!launch.grid || !launch.block) return std::nullopt;
  const double rounding = launch.metric(metric::kSharedRounding).value_or(0);
  Shape shape{.grid = *launch.grid,
              .block = *launch.block,
              .registers = wholeOf(launch.metric(metric::kRegisters)),
              .staticShared = unrounded(launch.metric(metric::kStaticShared), rounding),
              .dynamicShared = unrounded(launch.metric(metric::kDynamicShared), rounding),
              .barriers = wholeOf(launch.metric(metric::kBarriers))};
  // Not every form gives a cluster's sides, and only its size matters here.
  const uint32_t cluster = wholeOf(launch.metric(metric::kClusterSize));
  if (cluster > 1 && shape.grid.count() % cluster == 0 && shape.grid.count() <= UINT32_MAX) {
    if (shape.grid.x % cluster != 0) shape.grid = {static_cast<uint32_t>(shape.grid.count())};
    shape.cluster = {cluster};
  }
  if (gpu == nullptr) return shape;
  if (const auto limit = launch.metric(metric::kLimitBarriers);
      shape.barriers == 0 && limit >= 1 && limit < gpu->sm.maxBlocks) {
    shape.barriers = gpu->sm.barriers / wholeOf(limit);
  }
  // The size in use is a preference only where the driver's own choice would hold more blocks.
  if (const auto bytes = launch.metric(metric::kCarveout); bytes > 0) {
    Shape fixed = shape;
    fixed.carveout = nearestCarveout(*gpu, *bytes);
    const auto blocksOf = [&](const Shape& any) {
      return arch::calculateOccupancy(*gpu, any).capacity.blocksPerSm;
    };
    if (blocksOf(fixed) < blocksOf(shape)) return fixed;
  }
  return shape;
}

ProfileGpu identifyGpu(Launches launches, const std::optional<std::string>& given,
                       const std::vector<Setting>& settings) {
  ProfileGpu result;
  const SmRange sms = smRangeOf(launches);
  std::optional<arch::Gpu> gpu = given ? arch::loadGpu(*given) : gpuOf(launches, sms, result);
  if (!gpu) return result;
  if (const uint32_t stated = launches[0]->architecture; given && stated != 0 &&
                                                         stated != gpu->architecture &&
                                                         arch::findGpuName(fmt::format("sm_{}", stated))) {
    fail(
        "--gpu {}: the profile was taken on compute capability {:.1f}. To ask about another GPU, capture a "
        "trace",
        *given, stated / 10.0);
  }
  const bool smsAreSet = std::ranges::count(settings, "chip.sms", &Setting::key) != 0;
  Conditions conditions = plausibleConditions(launches);
  conditions.sms = smsAreSet ? gpu->chip.sms : smCountOf(*gpu, sms, result);
  applyConditions(conditions, *gpu);
  if (!smsOf(*launches[0]) && sms.least == sms.most && !smsAreSet) {
    result.notes.push_back(
        fmt::format("the SM count, {}, follows from the file's other figures", gpu->chip.sms));
  }
  for (const Setting& setting : settings) {
    if (setting.key.starts_with("launch."))
      fail("--set {}: a profile's launches cannot be changed; capture a trace", setting.key);
    arch::setParameter(*gpu, setting.key, resolveMultiple(setting, *gpu).value);
  }
  arch::checkGpu(*gpu);
  result.gpu = std::make_shared<const arch::Gpu>(std::move(*gpu));
  return result;
}

}  // namespace warpsim::validation
