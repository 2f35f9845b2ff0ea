#include <warpsim/explain/profile_gpu.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include <warpsim/arch/allocation.hpp>
#include <warpsim/arch/card.hpp>
#include <warpsim/base/error.hpp>
#include <warpsim/base/remedies.hpp>
#include <warpsim/explain/facts.hpp>
#include <warpsim/validation/conditions.hpp>
#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/metrics.hpp>
#include <warpsim/validation/profiles/table_cells.hpp>
#include <warpsim/validation/setting.hpp>

namespace warpsim::explain {
namespace {

using Launches = std::span<const validation::MeasuredLaunch* const>;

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
  /// Whether the range holds exactly one even number. Every GPU since Volta has an even SM count.
  bool hasOneEvenCount() const { return std::floor(most / 2) == std::ceil(least / 2); }
  /// A bound that contradicts the earlier ones is dropped.
  void narrow(double from, double to) {
    const SmRange both{std::max(least, std::ceil(from)), std::min(most, std::floor(to))};
    if (both.least <= both.most) *this = both;
  }
};

SmRange smRangeOf(Launches launches) {
  SmRange range;
  for (const validation::MeasuredLaunch* launch : launches) {
    if (const auto sms = validation::smsOf(*launch))
      return {static_cast<double>(*sms), static_cast<double>(*sms)};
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

bool reproduces(const arch::Gpu& gpu, const validation::MeasuredLaunch& launch) {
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

bool isPlausibleClock(double mhz) { return mhz >= 1 && mhz <= 1e5; }

/// The launches' clocks and SM count, less any clock that no GPU could have.
validation::Conditions plausibleConditions(Launches launches) {
  validation::Conditions conditions = validation::conditionsOf(launches);
  for (std::optional<double>* mhz : {&conditions.smMhz, &conditions.l2Mhz, &conditions.dramMhz}) {
    if (!isPlausibleClock(mhz->value_or(0))) mhz->reset();
  }
  return conditions;
}

/// Nsight Compute's clock reads low for a short launch, but never high.
bool fitsDramClock(const arch::Gpu& gpu, std::optional<double> mhz) {
  const double own = gpu.timing.clocks.dramMhz;
  return !mhz || (*mhz >= own / 1.3 && *mhz <= own * 1.05);
}

/// For a file that names no GPU, a product with this SM count, and of those the one with the nearest DRAM
/// clock. Otherwise a generation.
const arch::Gpu* bestMatch(Launches launches, const SmRange& sms) {
  const uint32_t architecture = launches[0]->architecture;
  const bool printsLimits = launches[0]->metric(metric::kLimitBlocks).has_value();
  const std::optional<double> dramMhz = plausibleConditions(launches).dramMhz;
  const auto rank = [&](const arch::Gpu& gpu) {
    const double clockGap = dramMhz ? std::abs(gpu.timing.clocks.dramMhz - *dramMhz) : 0;
    const bool hasClock = !isProduct(gpu) || architecture == 0 || fitsDramClock(gpu, dramMhz);
    return std::tuple(!hasClock, !isProduct(gpu), isProduct(gpu) ? clockGap : 0);
  };
  const arch::Gpu* best = nullptr;
  for (const arch::Gpu& gpu : knownGpus()) {
    if (isProduct(gpu) ? !launches[0]->gpu.empty() || !sms.isNarrow() || !sms.has(gpu.chip.sms)
                       : architecture == 0 && !printsLimits)
      continue;
    const auto fits = [&](const validation::MeasuredLaunch* launch) { return reproduces(gpu, *launch); };
    // Nsight Compute knows nothing before Pascal.
    const bool tooOld = launches[0]->profiler == validation::Profiler::NsightCompute && gpu.architecture < 61;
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

/// Whether a card is a variant of the product, as "Tesla V100-PCIE-32GB" is of v100.
bool isVariantOf(const arch::Gpu& product, std::string card) {
  const std::string family = product.name.substr(0, product.name.find('_'));
  std::ranges::replace(card, '-', ' ');
  return std::ranges::any_of(family, validation::isDigit) &&
         std::ranges::count(validation::wordsOf(card), family, validation::lowered) != 0;
}

bool mayBeCutShort(const validation::MeasuredLaunch& launch) {
  return launch.profiler == validation::Profiler::Nvprof && validation::fillsNvprofsColumn(launch.gpu);
}

/// Whether the launch's name for its GPU could be the start of the product's.
bool isStartOf(const arch::Gpu& product, const validation::MeasuredLaunch& launch) {
  std::string start = validation::folded(launch.gpu);
  for (const std::string_view brand : {"nvidia", "geforce", "tesla"}) {
    if (start.starts_with(brand)) start.erase(0, brand.size());
  }
  return mayBeCutShort(launch) && validation::folded(product.name).starts_with(start);
}

std::string capabilityText(uint32_t architecture) {
  return fmt::format("compute capability {:.1f}", architecture / 10.0);
}

class GpuIdentifier {
 public:
  explicit GpuIdentifier(Launches launches)
      : launches_(launches),
        first_(*launches[0]),
        sms_(smRangeOf(launches)),
        conditions_(plausibleConditions(launches)) {
    if (const auto name = arch::findGpuName(first_.gpu); name && !first_.gpu.empty())
      named_ = arch::loadGpu(*name);
  }

  ProfileGpu identify(const std::optional<std::string>& given,
                      const std::vector<validation::Setting>& settings) {
    const bool smsAreSet = std::ranges::count(settings, "chip.sms", &validation::Setting::key) != 0;
    std::optional<arch::Gpu> gpu = given ? givenGpu(*given, smsAreSet) : filesGpu();
    if (!gpu) return std::move(result_);
    conditions_.sms = smsAreSet ? gpu->chip.sms : smCountOf(*gpu, given || named_);
    if (!first_.gpu.empty() && !(named_ && named_->name == gpu->name))
      becomeCard(*gpu, !given || arch::findGpuName(*given));
    validation::applyConditions(conditions_, *gpu);
    for (const validation::Setting& setting : settings) {
      if (setting.key.starts_with("launch."))
        fail("{}: a profile's launches cannot be changed; capture a trace", setting.key);
      applySetting(setting, *gpu);
    }
    if (const auto stated = validation::smsOf(first_); stated && smsAreSet && *stated != gpu->chip.sms)
      note("the file gives {} SMs, but its launches were judged as if they ran on {}", *stated,
           gpu->chip.sms);
    arch::checkGpu(*gpu);
    result_.gpu = std::make_shared<const arch::Gpu>(std::move(*gpu));
    return std::move(result_);
  }

 private:
  template <class... Args>
  void note(fmt::format_string<Args...> format, Args&&... args) {
    result_.notes.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  /// The caller may describe the file's GPU, but may not put another in its place.
  arch::Gpu givenGpu(const std::string& given, bool smsAreSet) {
    arch::Gpu gpu = arch::loadGpu(given);
    const auto refuse = [&](const std::string& own) {
      fail(
          "the profile was taken on {}, and its figures are not those of {}. To ask about another GPU, "
          "capture a trace",
          own, given);
    };
    const uint32_t stated = first_.architecture == 0 && named_ ? named_->architecture : first_.architecture;
    if (stated != gpu.architecture && arch::findGpuName(fmt::format("sm_{}", stated)))
      refuse(first_.gpu.empty() ? capabilityText(stated) : first_.gpu + ", of " + capabilityText(stated));
    if (!arch::findGpuName(given)) return gpu;  // The caller's own file.
    if (!isProduct(gpu)) return named_ && !mayBeCutShort(first_) ? *named_ : gpu;
    if (named_ ? named_->name != gpu.name
               : !first_.gpu.empty() && !isVariantOf(gpu, first_.gpu) && !isStartOf(gpu, first_)) {
      refuse(first_.gpu);
    }
    if (!first_.gpu.empty()) return gpu;
    if (const auto sms = validation::smsOf(first_); sms && *sms != gpu.chip.sms && !smsAreSet)
      refuse(fmt::format("a GPU with {} SMs", *sms));
    const arch::Gpu* match = conditions_.dramMhz ? bestMatch(launches_, sms_) : nullptr;
    if (match != nullptr && isProduct(*match) && match->timing.clocks.dramMhz != gpu.timing.clocks.dramMhz) {
      note("the file's DRAM clock, {} MHz, fits {} better than {}", *conditions_.dramMhz, match->name,
           gpu.name);
    }
    return gpu;
  }

  std::optional<arch::Gpu> filesGpu() {
    if (named_) return named_;
    if (first_.architecture == 0) {
      for (const arch::Gpu& gpu : knownGpus()) {
        if (isProduct(gpu) && isVariantOf(gpu, first_.gpu))
          return arch::loadGpu(fmt::format("sm_{}", gpu.architecture));
      }
    }
    const arch::Gpu* match = bestMatch(launches_, sms_);
    if (match == nullptr) {
      result_.missing.push_back(fmt::format(
          "{}; {}: a product that 'warpsim gpus' lists, or a generation such as sm_86, and then {}",
          lackOfGpu(), remedy::kChooseGpu, remedy::kSetSmCount));
      return std::nullopt;
    }
    if (first_.architecture == 0) {
      result_.missing.push_back(fmt::format(
          "the file gives no compute capability; {} was taken, as it fits the file's {}. If that is wrong, "
          "{}",
          match->name, isProduct(*match) ? fmt::format("{} SMs", match->chip.sms) : "block limits",
          remedy::kChooseOtherGpu));
    } else if (isProduct(*match)) {
      note("the file does not name its GPU; {} was taken, as it fits the file's compute capability{}",
           match->name, conditions_.dramMhz ? ", SM count and DRAM clock" : " and SM count");
    }
    return *match;
  }

  std::string lackOfGpu() const {
    if (first_.architecture != 0) return capabilityText(first_.architecture) + " is unknown to warpsim";
    if (first_.gpu.empty()) return "the file names neither the GPU nor its compute capability";
    return "the file gives no compute capability for its GPU, " + first_.gpu;
  }

  /// `stated` says that the file or the caller named this GPU; any other is only a match.
  uint32_t smCountOf(const arch::Gpu& gpu, bool stated) {
    if (sms_.least == sms_.most) {
      if (!validation::smsOf(first_))
        note("the SM count, {}, follows from the file's other figures", sms_.least);
      return std::min(static_cast<uint32_t>(sms_.least), kMostSms);
    }
    const bool partitioned = first_.metric(metric::kOnSomeSms).has_value();
    const bool fits = isProduct(gpu) && sms_.has(gpu.chip.sms);
    if (fits && !partitioned && (stated || sms_.hasOneEvenCount())) return gpu.chip.sms;
    const auto count = static_cast<uint32_t>(sms_.isNarrow() && !fits
                                                 ? std::round((sms_.least + sms_.most) / 4) * 2
                                                 : std::clamp<double>(gpu.chip.sms, sms_.least, sms_.most));
    const std::string detail = partitioned ? " for launches in a green context"
                               : sms_.most < kMostSms
                                   ? fmt::format(", and its waves allow {} to {}", sms_.least, sms_.most)
                                   : "";
    result_.missing.push_back(fmt::format("the file gives no SM count{}; {} were taken. To give it, {}",
                                          detail, count, remedy::kSetSmCount));
    result_.smsAreGuessed = true;
    return count;
  }

  /// Turns the GPU that lends its parameters into the card that the file names. A shipped generation also
  /// gets the card's size and clocks, and what scales with them.
  void becomeCard(arch::Gpu& gpu, bool isShipped) {
    if (!named_ && isStartOf(gpu, first_) && isProduct(gpu)) return;
    note("what the file does not say of {} was taken from {}", first_.gpu, gpu.name);
    const double mhz = first_.metric(metric::kDeviceClockKhz).value_or(0) / 1e3;
    if (!conditions_.smMhz && !isProduct(gpu) && isPlausibleClock(mhz)) conditions_.smMhz = std::round(mhz);
    if (isShipped && !named_ && !isProduct(gpu)) {
      gpu = arch::gpuOfCard({.name = first_.gpu,
                             .architecture = gpu.architecture,
                             .sms = wholeOf(conditions_.sms),
                             .smMhz = wholeOf(conditions_.smMhz),
                             .dramMhz = wholeOf(conditions_.dramMhz)});
    }
    gpu.name = first_.gpu;
  }

  Launches launches_;
  const validation::MeasuredLaunch& first_;
  SmRange sms_;
  validation::Conditions conditions_;
  std::optional<arch::Gpu> named_;  ///< The shipped GPU that the file names.
  ProfileGpu result_;
};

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

std::optional<uint32_t> printedBlocksPerSm(const validation::MeasuredLaunch& launch, const arch::Gpu* gpu) {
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

std::optional<Shape> shapeOf(const validation::MeasuredLaunch& launch, const arch::Gpu* gpu) {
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
                       const std::vector<validation::Setting>& settings) {
  return GpuIdentifier(launches).identify(given, settings);
}

}  // namespace warpsim::explain
