#include <warpsim/validation/profiles/profile.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/validation/profiles/decoding.hpp>
#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/readers.hpp>

namespace warpsim::validation {
namespace {

constexpr size_t kMostErrorLines = 3;
constexpr size_t kLongestErrorLine = 300;
constexpr std::string_view kTraceEventsKey = "\"traceEvents\"";
constexpr std::string_view kReportMagic{"NVR\0", 4};

/// A program may print JSON of its own before Nsight Compute prints its tables.
bool isJson(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n[");
  if (first == std::string_view::npos || text[first] != '{') return false;
  return contains(text, kTraceEventsKey) ||
         !(contains(text, "==PROF==") || contains(text, "Achieved Occupancy"));
}

/// The first few different errors that the profiler printed.
std::vector<std::string> errorLines(std::string_view text) {
  std::vector<std::string> errors;
  for (Lines lines(text); lines.next() && errors.size() < kMostErrorLines;) {
    const std::string_view line = trimBlanks(lines.text());
    if (!line.starts_with("==")) continue;
    if (!line.starts_with("==ERROR==") && !contains(line, "= Error:") &&
        !contains(line, "No kernels were profiled"))
      continue;
    std::string error = fmt::format("the profiler printed: {}", line.substr(0, kLongestErrorLine));
    if (std::ranges::find(errors, error) == errors.end()) errors.push_back(std::move(error));
  }
  return errors;
}

[[noreturn]] void failWithoutLaunches(std::string_view text, const std::string& source) {
  if (trimBlanks(text).empty()) fail("{}: it is empty", source);
  if (const auto errors = errorLines(text); !errors.empty())
    fail("{}: it has no launches; {}", source, errors[0]);
  if (contains(text, "ptxas info") || contains(text, "Resource usage:")) {
    fail("{}: this is a compiler's log, which has no launches and no counters; 'warpsim occupancy' reads it",
         source);
  }
  if (contains(text, kTraceEventsKey)) fail("{}: other text stands before its JSON; remove that", source);
  if (contains(text, "GPU activities") || contains(text, "Time(%)") || contains(text, "Time (%)")) {
    fail(
        "{}: this summary has only times, and no grid, block or occupancy; use 'nvprof --print-gpu-trace' or "
        "'nsys stats --report cuda_gpu_trace --format csv'",
        source);
  }
  if (source.ends_with(".nsys-rep") || source.ends_with(".qdrep") || text.starts_with("SQLite format")) {
    fail("{}: export its kernels first, with 'nsys stats --report cuda_gpu_trace --format csv'", source);
  }
  if (contains(text.substr(0, 4096), std::string_view("\0", 1))) {
    fail("{}: this is no text that a profiler wrote; if it is packed with anything but gzip, unpack it first",
         source);
  }
  fail(
      "{}: found no launches: it has no grid, block or occupancy figures of Nsight Compute, nvprof, Nsight "
      "Systems or the PyTorch profiler. A table needs its headings as the profiler wrote them",
      source);
}

/// What each reader finds, joined where they describe the same launches; never empty.
std::vector<Profile> readParts(std::string_view text, const std::string& source) {
  std::vector<Profile> parts = readTables(text, source);
  const std::string headed = parts.empty() ? "" : parts[0].form;
  if (contains(text, "Kernel: ")) parts.push_back(readNvprofSummary(text, source));
  std::erase_if(parts, [](const Profile& part) { return part.launches.empty(); });
  if (parts.empty() || contains(text, "Section: ")) parts.insert(parts.begin(), readNcuText(text, source));
  parts = joinProfiles(std::move(parts));
  if (parts.empty() && !headed.empty() && errorLines(text).empty()) {
    fail("{}: it has the headings of {}, but no whole row with a kernel's name and figures", source, headed);
  }
  if (parts.empty()) failWithoutLaunches(text, source);
  return parts;
}

Profile parseText(std::string_view text, const std::string& source) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  if (isJson(text)) return readPyTorchTrace(text, source);
  const std::optional<std::string> plain = withoutPasteMarks(text);
  if (plain) text = *plain;
  std::vector<Profile> parts = readParts(text, source);
  Profile profile = std::move(parts[0]);
  for (size_t i = 1; i < parts.size(); ++i) {
    profile.form += " + " + parts[i].form;
    std::ranges::move(parts[i].launches, std::back_inserter(profile.launches));
    std::ranges::move(parts[i].notes, std::back_inserter(profile.notes));
  }
  std::ranges::move(errorLines(text), std::back_inserter(profile.notes));
  return profile;
}

Profile readReport(const std::filesystem::path& report, const std::string& source) {
  Profile profile = parseText(importNcuReport(report, source), source);
  profile.form = "Nsight Compute report";
  return profile;
}

}  // namespace

Profile parseProfile(std::string_view bytes, const std::string& source) {
  const std::optional<std::string> decoded = decodedText(bytes, source);
  Profile profile = parseText(decoded ? std::string_view(*decoded) : bytes, source);
  profile.hash = hashBytes(bytes);
  return profile;
}

Profile readProfile(const std::filesystem::path& path) {
  const std::string source = path == "-" ? "standard input" : path.string();
  const std::string bytes = readFile(path == "-" ? "/dev/stdin" : path, kLargestProfile);
  if (!bytes.starts_with(kReportMagic) && !source.ends_with(".ncu-repz")) return parseProfile(bytes, source);
  // ncu wants a file, and tells its form by its name.
  const TemporaryFolder folder;
  const bool named = source.ends_with(".ncu-rep") || source.ends_with(".ncu-repz");
  if (!named) writeFile(folder.path() / "report.ncu-rep", bytes);
  Profile profile = readReport(named ? path : folder.path() / "report.ncu-rep", source);
  profile.hash = hashBytes(bytes);
  return profile;
}

}  // namespace warpsim::validation
