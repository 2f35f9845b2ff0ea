// The kernels in an SQLite export of Nsight Systems. It creates a table only when it has a row for it, and
// each version adds columns.
#include <algorithm>
#include <array>
#include <unordered_map>

#include <warpsim/base/error.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/traces/sass/demangle.hpp>
#include <warpsim/validation/profiles/collector.hpp>
#include <warpsim/validation/profiles/decoding.hpp>
#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/nsys_devices.hpp>
#include <warpsim/validation/profiles/readers.hpp>

namespace warpsim::validation {
namespace {

constexpr std::string_view kKernelTable = "CUPTI_ACTIVITY_KIND_KERNEL";
constexpr Omission kWholeGraphs = {
    "CUDA graph",
    "a graph that is traced as a whole hides its kernels. Profile with --cuda-graph-trace=node"};

struct Kernel {
  int64_t start, end, device, globalPid, greenContext, name;
  int64_t gridX, gridY, gridZ, blockX, blockY, blockZ, clusterX, clusterY, clusterZ;
  int64_t registers, staticShared, dynamicShared, carveout;
};

enum class Need : uint8_t {
  Integer,
  Count,     ///< Of at most 32 bits.
  Optional,  ///< 0 where the export lacks it.
};

struct KernelColumn {
  std::string_view name;
  int64_t Kernel::*member;
  Need need;
};

constexpr auto kKernelColumns = std::to_array<KernelColumn>({
    {"start", &Kernel::start, Need::Integer},
    {"end", &Kernel::end, Need::Integer},
    {"demangledName", &Kernel::name, Need::Integer},
    {"gridX", &Kernel::gridX, Need::Count},
    {"gridY", &Kernel::gridY, Need::Count},
    {"gridZ", &Kernel::gridZ, Need::Count},
    {"blockX", &Kernel::blockX, Need::Count},
    {"blockY", &Kernel::blockY, Need::Count},
    {"blockZ", &Kernel::blockZ, Need::Count},
    {"registersPerThread", &Kernel::registers, Need::Count},
    {"staticSharedMemory", &Kernel::staticShared, Need::Count},
    {"dynamicSharedMemory", &Kernel::dynamicShared, Need::Count},
    {"deviceId", &Kernel::device, Need::Optional},
    {"globalPid", &Kernel::globalPid, Need::Optional},
    {"greenContextId", &Kernel::greenContext, Need::Optional},
    {"sharedMemoryExecuted", &Kernel::carveout, Need::Optional},
    {"clusterX", &Kernel::clusterX, Need::Optional},
    {"clusterY", &Kernel::clusterY, Need::Optional},
    {"clusterZ", &Kernel::clusterZ, Need::Optional},
});

/// A global ID packs the machine, the process and the thread; the last two take 24 bits each.
int64_t processOf(int64_t globalPid) { return (globalPid >> 24) & 0xffffff; }

double nsBetween(int64_t start, int64_t end) {
  return end > start ? static_cast<double>(static_cast<uint64_t>(end) - static_cast<uint64_t>(start)) : 0;
}

Kernel kernelIn(const DatabaseRow& row, size_t number, const std::string& source) {
  Kernel kernel{};
  for (size_t cell = 0; cell < kKernelColumns.size(); ++cell) {
    const KernelColumn& column = kKernelColumns[cell];
    const std::optional<int64_t> value = row.integer(cell);
    if (column.need == Need::Count ? !(value >= 0 && value <= int64_t{UINT32_MAX})
                                   : column.need == Need::Integer && !value) {
      fail("{}: row {} of {} has no valid {}", source, number, kKernelTable, column.name);
    }
    kernel.*column.member = value.value_or(0);
  }
  return kernel;
}

/// In the order of their starts.
std::vector<Kernel> kernelsOf(const Database& database) {
  std::vector<std::string_view> columns;
  for (const KernelColumn& column : kKernelColumns) columns.push_back(column.name);
  std::vector<Kernel> kernels;
  database.forEachRow(kKernelTable, columns, [&](const DatabaseRow& row) {
    checkRoomForLaunch(kernels.size(), database.source());
    kernels.push_back(kernelIn(row, kernels.size() + 1, database.source()));
  });
  std::ranges::stable_sort(kernels, {}, &Kernel::start);
  return kernels;
}

using Texts = std::unordered_map<int64_t, std::string>;

/// For each value that `key` has among the kernels, the text of that row of a table; empty if it has none.
Texts textsOf(const Database& database, std::string_view table,
              const std::vector<std::string_view>& keyAndText, const std::vector<Kernel>& kernels,
              int64_t Kernel::*key) {
  Texts texts;
  for (const Kernel& kernel : kernels) texts.try_emplace(kernel.*key);
  database.forEachRow(table, keyAndText, [&](const DatabaseRow& row) {
    const auto wanted = texts.find(row.integer(0).value_or(-1));
    if (wanted != texts.end()) wanted->second = traces::demangled(trimBlanks(row.text(1)));
  });
  // The file holds each text once, and every launch gets a copy.
  uint64_t bytes = 0;
  for (const Kernel& kernel : kernels) bytes += texts[kernel.*key].size();
  if (bytes > kLargestProfile)
    fail("{}: its launches' names take more than the limit of {} bytes", database.source(), kLargestProfile);
  return texts;
}

/// Its warnings and errors about CUDA, such as that events were lost.
std::vector<std::string> complaintsOf(const Database& database) {
  constexpr int64_t kWarning = 2;
  constexpr int64_t kError = 3;
  ProfilerErrors errors;
  database.forEachRow("DIAGNOSTIC_EVENT", {"severity", "text"}, [&](const DatabaseRow& row) {
    const std::string_view text = row.text(1);
    if ((row.integer(0) == kWarning || row.integer(0) == kError) &&
        (contains(text, "CUDA") || contains(text, "CUPTI")) && !contains(text, "Unified Memory")) {
      errors.add(text);
    }
  });
  return errors.notes;
}

void describe(const Kernel& kernel, const NsysDevice* device, MeasuredLaunch& launch) {
  const auto size = [](int64_t count) { return static_cast<uint32_t>(count); };
  const auto set = [&](metric::Key key, auto value) {
    launch.metrics.emplace(key, static_cast<double>(value));
  };
  launch.grid = {size(kernel.gridX), size(kernel.gridY), size(kernel.gridZ)};
  launch.block = {size(kernel.blockX), size(kernel.blockY), size(kernel.blockZ)};
  set(metric::kRegisters, kernel.registers);
  set(metric::kStaticShared, kernel.staticShared);
  set(metric::kDynamicShared, kernel.dynamicShared);
  // A kernel that still ran when the profiler stopped has no end.
  if (kernel.end > kernel.start) set(metric::kDuration, nsBetween(kernel.start, kernel.end));
  if (kernel.carveout > 0) set(metric::kCarveout, kernel.carveout);
  const Dim3 cluster{size(kernel.clusterX), size(kernel.clusterY), size(kernel.clusterZ)};
  if (cluster.count() > 1) set(metric::kClusterSize, cluster.count());
  if (kernel.greenContext != 0) set(metric::kOnSomeSms, 1);
  if (device == nullptr) return;
  launch.gpu = device->name;
  launch.architecture = device->architecture;
  if (device->sms != 0 && kernel.greenContext == 0) set(metric::kSms, device->sms);
  if (device->clockKhz != 0) set(metric::kDeviceClockKhz, device->clockKhz);
}

void addLaunches(const Database& database, Collector& collector) {
  const std::vector<Kernel> kernels = kernelsOf(database);
  const Texts names = textsOf(database, "StringIds", {"id", "value"}, kernels, &Kernel::name);
  const Texts programs = textsOf(database, "PROCESSES", {"globalPid", "name"}, kernels, &Kernel::globalPid);
  const NsysDevices devices(database);
  bool inDoubt = false;
  for (const Kernel& kernel : kernels) {
    const int64_t process = processOf(kernel.globalPid);
    MeasuredLaunch& launch = collector.addLaunch(names.at(kernel.name));
    launch.process = static_cast<uint64_t>(process);
    launch.processName = programs.at(kernel.globalPid);
    describe(kernel, devices.find(process, kernel.device), launch);
    inDoubt |= devices.isInDoubt(process, kernel.device);
  }
  if (!inDoubt) return;
  collector.note(
      "the machine has different GPUs, and the file does not say how each process numbered them. If "
      "CUDA_VISIBLE_DEVICES was set, launches may be put on the wrong one; a newer nsys exports the numbers");
}

void checkItIsAnExport(const Database& database) {
  if (!database.columnsOf("StringIds").empty()) return;
  if (!database.columnsOf("StringTable").empty()) {
    fail("{}: this database is nvprof's; print its launches with 'nvprof -i FILE --print-gpu-trace --csv'",
         database.source());
  }
  fail("{}: this SQLite database is no export of Nsight Systems, as it has no table StringIds",
       database.source());
}

}  // namespace

Profile readNsysDatabase(const Database& database) {
  checkItIsAnExport(database);
  Collector collector(database.source(), "Nsight Systems SQLite export", Profiler::NsightSystems);
  addLaunches(database, collector);
  database.forEachRow("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", {"start", "end"}, [&](const DatabaseRow& row) {
    collector.leaveOut(kWholeGraphs, nsBetween(row.integer(0).value_or(0), row.integer(1).value_or(0)));
  });
  for (std::string& complaint : complaintsOf(database)) collector.note(std::move(complaint));
  Profile profile = collector.finish();
  if (!profile.launches.empty()) return profile;
  fail("{}: Nsight Systems recorded no kernel; {}", database.source(),
       profile.notes.empty()
           ? "profile with 'nsys profile --trace=cuda', and check that the program launches one"
           : profile.notes[0]);
}

}  // namespace warpsim::validation
