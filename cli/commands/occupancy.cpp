#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include <warpsim/arch/allocation.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/options.hpp>
#include <warpsim/report/format/text.hpp>
#include <warpsim/report/occupancy.hpp>
#include <warpsim/validation/resource_usage.hpp>

namespace warpsim::cli {
namespace {

using validation::ResourceUsage;

constexpr uint64_t kLargestLog = 1 << 30;
/// CUDA's own attribute for the carve-out is a percentage.
constexpr uint32_t kLargestPercentage = 100;
constexpr uint32_t kDeepestBlock = 64;
constexpr uint32_t kTallestGrid = 65535;
constexpr uint64_t kSharedWithoutOptIn = 48 << 10;
constexpr uint32_t kMostBarriers = 16;  ///< That one block can name.

std::optional<uint32_t> countOf(const Arguments& arguments, std::string_view option) {
  const auto text = arguments.text(option);
  if (!text) return std::nullopt;
  try {
    return static_cast<uint32_t>(countWithin(*text, 0, INT32_MAX));
  } catch (const Error& error) {
    failUsage("--{}: {}", option, error.what());
  }
}

/// "256" or "16x16".
Dim3 sizeOf(const Arguments& arguments, std::string_view option) {
  const std::string text = arguments.text(option).value_or("1");
  std::array<uint32_t, 3> sides = {1, 1, 1};
  size_t begin = 0;
  for (uint32_t& side : sides) {
    const size_t end = &side == &sides.back() ? std::string::npos : text.find('x', begin);
    const uint64_t count = parseCount(text.substr(begin, end - begin)).value_or(0);
    if (count == 0 || count > INT32_MAX)
      failUsage("--{}: expected N, XxY or XxYxZ, each from 1 to {}, not {}", option, INT32_MAX,
                quotedInput(text));
    side = static_cast<uint32_t>(count);
    if (end == std::string::npos) break;
    begin = end + 1;
  }
  if (option == "block" && sides[2] > kDeepestBlock)
    failUsage("--block: CUDA allows at most {} threads in Z, not {}", kDeepestBlock, sides[2]);
  if (option == "grid" && std::max(sides[1], sides[2]) > kTallestGrid)
    failUsage("--grid: CUDA allows at most {} blocks in Y and in Z", kTallestGrid);
  return {sides[0], sides[1], sides[2]};
}

/// What the compiler's text does not tell, and could lower the ceiling.
void addCompilerNotes(const Arguments& arguments, const ResourceUsage& usage, const arch::Gpu& gpu,
                      report::AskedKernel& kernel) {
  if (usage.architecture != 0 && usage.architecture / 10 != gpu.architecture / 10)
    kernel.notes.push_back(
        fmt::format("These figures are of code for sm_{}; compiled for sm_{}, they will differ.",
                    usage.architecture, gpu.architecture));
  if (!arguments.has("smem"))
    kernel.notes.push_back(fmt::format("The text has no dynamic shared memory{}; add any with --smem.",
                                       usage.linked ? "" : ", nor with -rdc=true the static"));
  const uint32_t blocks = arch::calculateOccupancy(gpu, kernel.shape).capacity.blocksPerSm;
  if (!usage.barriers && !arguments.has("barriers") && gpu.sm.barriers != 0 &&
      blocks * kMostBarriers > gpu.sm.barriers)
    kernel.notes.emplace_back(
        "The text has no count of barriers; give --barriers for a kernel that names several.");
}

/// The options' figures take the place of the compiler's, but for shared memory, which they add to.
report::AskedKernel kernelOf(const Arguments& arguments, const ResourceUsage& usage, const arch::Gpu& gpu) {
  report::AskedKernel kernel{
      .name = usage.name,
      .shape = {.grid = sizeOf(arguments, arguments.has("grid") ? "grid" : "cluster"),
                .block = sizeOf(arguments, "block"),
                .cluster = sizeOf(arguments, "cluster"),
                .registers = countOf(arguments, "regs").value_or(usage.registers),
                .staticShared = usage.ownSharedBytes(gpu.architecture),
                .dynamicShared = countOf(arguments, "smem").value_or(0),
                .carveout = countOf(arguments, "carveout"),
                .barriers = countOf(arguments, "barriers").value_or(usage.barriers.value_or(0)),
                .cooperative = arguments.has("cooperative")},
      .hasGrid = arguments.has("grid")};
  // They are those of the compiler's register count.
  if (kernel.shape.registers <= usage.registers) {
    kernel.spills = usage.spills;
    kernel.stackBytes = usage.stackBytes;
  }
  if (!arguments.operands.empty()) addCompilerNotes(arguments, usage, gpu, kernel);
  if (kernel.shape.sharedBytes() > kSharedWithoutOptIn &&
      arch::maxSharedBytesPerBlock(gpu.sm) > kSharedWithoutOptIn)
    kernel.notes.emplace_back(
        "Over 48 KiB of shared memory needs cudaFuncAttributeMaxDynamicSharedMemorySize.");
  if (kernel.hasGrid && gpu.isGeneration() && gpu.provenanceOf("chip.sms").origin != arch::Origin::Given)
    kernel.notes.push_back(fmt::format(
        "The {} SMs are those of a typical {} chip; for another's waves, name it or add --set chip.sms=N.",
        gpu.chip.sms, gpu.name));
  return kernel;
}

arch::Gpu gpuOf(const Arguments& arguments, const std::vector<ResourceUsage>& usages) {
  std::set<uint32_t> named;
  for (const ResourceUsage& usage : usages) named.insert(usage.architecture);
  named.erase(0);
  if (!arguments.has("gpu") && named.empty()) failUsage("--gpu is needed; 'warpsim gpus' lists the names");
  if (!arguments.has("gpu") && named.size() > 1)
    failUsage("the file has code for sm_{}: choose with --gpu", fmt::join(named, ", sm_"));
  arch::Gpu gpu =
      arch::loadGpu(arguments.has("gpu") ? *arguments.text("gpu") : fmt::format("sm_{}", *named.begin()));
  for (const validation::Setting& setting : settingsOf(arguments)) applySetting(setting, gpu);
  arch::checkGpu(gpu);
  return gpu;
}

std::vector<ResourceUsage> usagesOf(const Arguments& arguments) {
  if (arguments.operands.empty()) return {{.name = "kernel"}};
  const std::string& path = arguments.operands.front();
  return validation::parseResourceUsage(readFile(path == "-" ? "/dev/stdin" : path, kLargestLog),
                                        path == "-" ? "standard input" : path);
}

std::vector<report::AskedKernel> selectKernels(const Arguments& arguments, std::vector<ResourceUsage> usages,
                                               const arch::Gpu& gpu) {
  if (auto fitting = validation::usageFor(usages, gpu.architecture); !fitting.empty())
    usages = std::move(fitting);
  const validation::Selection selection = selectionOf(arguments);
  std::vector<report::AskedKernel> kernels;
  for (size_t i = 0; i < usages.size(); ++i) {
    if (selection.contains(i, usages[i].name))
      kernels.emplace_back(kernelOf(arguments, usages[i], gpu)).number = i;
  }
  selection.checkFound(arguments.operands.empty() ? "the options" : arguments.operands.front(), usages.size(),
                       kernels.size());
  return kernels;
}

int showOccupancy(const Arguments& arguments) {
  const std::vector<ResourceUsage> usages = usagesOf(arguments);
  const arch::Gpu gpu = gpuOf(arguments, usages);
  const std::vector<report::AskedKernel> kernels = selectKernels(arguments, usages, gpu);
  if (const uint32_t bytes = countOf(arguments, "carveout").value_or(0);
      bytes > 0 && bytes <= kLargestPercentage) {
    printNotice(fmt::format("--carveout takes bytes; for {}% of this GPU's shared memory, give {}", bytes,
                            uint64_t{gpu.sm.sharedBytes} * bytes / kLargestPercentage));
  }
  if (arguments.has("json")) {
    report::Json all = report::Json::array();
    for (const report::AskedKernel& kernel : kernels) all.push(report::occupancyJson(gpu, kernel));
    printText(report::jsonDocument().set("gpu", gpu.name).set("kernels", std::move(all)).text());
  } else {
    printText(kernels.size() == 1 ? report::occupancyText(gpu, kernels.front())
                                  : report::occupancyTable(gpu, kernels));
  }
  int status = 0;
  for (const report::AskedKernel& kernel : kernels) {
    const std::string refusal = arch::calculateOccupancy(gpu, kernel.shape).refusal;
    if (refusal.empty()) continue;
    printNotice(fmt::format("{}{} does not fit on {}: {}",
                            kernels.size() > 1 ? fmt::format("#{} ", kernel.number) : "",
                            report::shortName(kernel.name), gpu.name, refusal));
    status = 1;
  }
  return status;
}

}  // namespace

Command occupancyCommand() {
  return {
      .name = "occupancy",
      .summary = "calculate how many blocks fit on an SM, and why",
      .description =
          "Prints each limit, the one that binds, what rounding wastes, the smallest change that gains a "
          "block, and the staircases over block size, registers and shared memory.\n"
          "FILE is the output of 'nvcc -Xptxas -v' or of 'cuobjdump --dump-resource-usage', or - for "
          "standard input. It gives each kernel's registers, static shared memory and barriers, and the "
          "GPU's "
          "generation.",
      .operands = {"[FILE]", 0, 1},
      .options =
          {kGpuOption,
           {.name = "block", .value = "N", .help = "threads per block, as 256 or 16x16", .required = true},
           {"regs", "N", "registers per thread; without it or FILE, the answer is an upper bound"},
           {"smem", "BYTES", "shared memory per block, as 4096 or 48K; with FILE, the dynamic part"},
           {"carveout", "BYTES", "preferred shared memory per SM; by default, the driver's choice"},
           {"barriers", "N", "named barriers per block"},
           {"grid", "N", "blocks in the grid, to count waves and idle SMs"},
           {"cluster", "N", "blocks per cluster"},
           {"cooperative", "", "the whole grid must be resident at once"},
           {.name = "set",
            .value = "KEY=VALUE",
            .help = "change a parameter that 'warpsim gpus NAME' lists",
            .repeats = true},
           {"kernel", "REGEX", "only the kernels of FILE whose name contains a match"},
           {.name = "launch",
            .value = "N",
            .help = "only these kernels of FILE, counted from 0, as in 0 2 or 0,2,5-9",
            .repeats = true}},
      .examples = {{"warpsim occupancy --gpu h100 --block 256 --regs 42 --smem 16K",
                    "One kernel, from its figures."},
                   {"nvcc -arch=sm_90 -Xptxas -v -c app.cu 2>&1 | warpsim occupancy - --block 128",
                    "Every kernel of a build."}},
      .run = showOccupancy,
  };
}

}  // namespace warpsim::cli
