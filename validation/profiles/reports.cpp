// Has NVIDIA's tools turn their reports into forms that warpsim reads.
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/process.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/traces/capture/toolkit.hpp>
#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/readers.hpp>

namespace warpsim::validation {
namespace {

namespace fs = std::filesystem;

/// For a message. The progress bar of nsys is on its standard output.
std::string complaintOf(const ProgramResult& result) {
  constexpr size_t kLongest = 400;
  return std::string(
      trimBlanks(trimBlanks(result.errors.empty() ? result.output : result.errors).substr(0, kLongest)));
}

/// Nsight Compute brings a copy of its own, which is the one that conda-forge has.
std::optional<fs::path> findNsys() {
  if (auto nsys = capture::findCudaProgram("nsys")) return nsys;
  const std::optional<fs::path> ncu = capture::findCudaProgram("ncu");
  if (!ncu) return std::nullopt;
  std::error_code none;
  for (const fs::path& folder : fs::directory_iterator(fs::canonical(*ncu).parent_path() / "host", none)) {
    if (auto nsys = findProgram((folder / "nsys").string())) return nsys;
  }
  return std::nullopt;
}

}  // namespace

void exportNsysReport(const fs::path& report, const fs::path& database, const std::string& source) {
  const std::optional<fs::path> nsys = findNsys();
  if (!nsys) {
    fail(
        "{}: only Nsight Systems can open its reports, and nsys is not on PATH. Add it (conda-forge's "
        "nsight-compute "
        "has one), or run 'nsys export --type sqlite REPORT' on a machine that has it, and give the .sqlite "
        "file",
        source);
  }
  const ProgramResult result = runProgram({nsys->string(), "export", "--type", "sqlite", "--output",
                                           database.string(), fs::absolute(report).string()});
  if (result.status == 0 && fs::exists(database)) return;
  fail("{}: nsys could not export it, which happens when a report is damaged or newer than nsys: {}", source,
       complaintOf(result));
}

std::string importNcuReport(const fs::path& report, const std::string& source) {
  const std::optional<fs::path> ncu = capture::findCudaProgram("ncu");
  if (!ncu) {
    fail(
        "{}: only Nsight Compute can open its reports, and ncu is not on PATH. Add it, or run 'ncu --import "
        "REPORT --page raw --csv > report.csv' on a machine that has it, and give that file",
        source);
  }
  const auto page = [&](const char* name) {
    return runProgram({ncu->string(), "--import", fs::absolute(report).string(), "--csv", "--print-units",
                       "base", "--page", name},
                      {}, {{"LC_ALL", "C"}});
  };
  ProgramResult raw = page("raw");
  if (raw.status != 0) {
    fail("{}: ncu could not import it, which happens when a report is damaged or newer than ncu: {}", source,
         complaintOf(raw));
  }
  // Without per-instruction counts, the source page is of no use, and takes long to print.
  if (!contains(raw.output, "\"inst_executed\"")) return std::move(raw.output);
  return raw.output + "\n" + page("source").output;
}

}  // namespace warpsim::validation
