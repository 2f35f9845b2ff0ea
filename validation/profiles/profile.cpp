#include <warpsim/validation/profiles/profile.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/validation/profiles/collector.hpp>
#include <warpsim/validation/profiles/decoding.hpp>
#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/readers.hpp>

namespace warpsim::validation {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTraceEventsKey = "\"traceEvents\"";
constexpr std::string_view kNcuMagic{"NVR\0", 4};
constexpr std::string_view kNsysMagic = "NVIDIA Tegra Profiler Report";

/// A program may print JSON of its own before Nsight Compute prints its tables.
bool isJson(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n[");
  if (first == std::string_view::npos || text[first] != '{') return false;
  return contains(text, kTraceEventsKey) ||
         !(contains(text, "==PROF==") || contains(text, "Achieved Occupancy"));
}

std::vector<std::string> errorLines(std::string_view text) {
  ProfilerErrors errors;
  for (Lines lines(text); lines.next();) {
    const std::string_view line = trimBlanks(lines.text());
    if (!line.starts_with("==")) continue;
    if (line.starts_with("==ERROR==") || contains(line, "= Error:") ||
        contains(line, "No kernels were profiled"))
      errors.add(line);
  }
  return errors.notes;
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
  if (text.starts_with("version https://git-lfs"))
    fail("{}: this is only Git LFS's pointer to the file; fetch it with 'git lfs pull'", source);
  if (contains(text, "GrdX GrdY")) {
    fail(
        "{}: this table of Nsight Systems has lost its columns, and with them its blank cells; use 'nsys "
        "stats "
        "--report cuda_gpu_trace --format csv', or give the report itself",
        source);
  }
  fail(
      "{}: found no launches: it has no grid, block or occupancy figures of Nsight Compute, nvprof, Nsight "
      "Systems or the PyTorch profiler. A table needs its headings as the profiler wrote them, and its "
      "kernels' names",
      source);
}

/// What each reader finds, joined where they describe the same launches; never empty.
std::vector<Profile> readParts(std::string_view text, const std::string& source) {
  std::vector<Profile> parts = readTables(text, source);
  const std::string headed = parts.empty() ? "" : parts[0].form;
  if (contains(text, "Kernel: ")) parts.push_back(readNvprofSummary(text, source));
  if (isCommandLineProfilerLog(text)) parts.push_back(readCommandLineProfilerLog(text, source));
  const auto isEmpty = [](const Profile& part) { return part.launches.empty(); };
  if (std::ranges::all_of(parts, isEmpty) || contains(text, "Section: "))
    parts.insert(parts.begin(), readNcuText(text, source));
  std::vector<std::string> strayNotes;
  for (Profile& part : parts) {
    if (isEmpty(part)) std::ranges::move(part.notes, std::back_inserter(strayNotes));
  }
  std::erase_if(parts, isEmpty);
  if (!parts.empty()) {
    std::ranges::move(strayNotes, std::back_inserter(parts[0].notes));
    return joinProfiles(std::move(parts));
  }
  if (!strayNotes.empty() && errorLines(text).empty())
    fail("{}: it has no whole launch; {}", source, strayNotes[0]);
  if (!headed.empty() && errorLines(text).empty())
    fail("{}: it has the headings of {}, but no whole row with a kernel's name and figures", source, headed);
  failWithoutLaunches(text, source);
}

Profile parseText(std::string_view text, const std::string& source) {
  checkItIsText(text, source);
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

/// Of bytes that were unpacked and decoded.
Profile parseDecoded(std::string_view bytes, const std::string& source) {
  if (bytes.starts_with(kSqliteMagic)) return readNsysDatabase(Database::fromBytes(bytes, source));
  return parseText(bytes, source);
}

Profile readNcuReport(const fs::path& report, const std::string& source) {
  Profile profile = parseText(importNcuReport(report, source), source);
  profile.form = "Nsight Compute report";
  return profile;
}

Profile readNsysReport(const fs::path& report, const std::string& source) {
  const TemporaryFolder folder;
  const fs::path database = folder.path() / "report.sqlite";
  exportNsysReport(report, database, source);
  Profile profile = readNsysDatabase(Database::fromFile(database, source));
  profile.form = "Nsight Systems report";
  return profile;
}

/// The forms that are opened where they lie, and so may be of any size. NVIDIA's tools go by a file's name
/// too.
std::optional<Profile> readInPlace(const InputFile& file, const std::string& source) {
  const std::string head = file.read(0, std::min<uint64_t>(file.size(), kNsysMagic.size()));
  const fs::path extension = file.path().extension();
  if (head.starts_with(kSqliteMagic)) return readNsysDatabase(Database::fromFile(file.path(), source));
  if (head.starts_with(kNsysMagic) && (extension == ".nsys-rep" || extension == ".qdrep"))
    return readNsysReport(file.path(), source);
  if ((head.starts_with(kNcuMagic) && extension == ".ncu-rep") || extension == ".ncu-repz")
    return readNcuReport(file.path(), source);
  return std::nullopt;
}

/// Piece by piece, which for a file of one piece is the hash of its bytes.
uint64_t hashOf(const InputFile& file) {
  constexpr uint64_t kPiece = 256 << 20;
  uint64_t hash = 0;
  for (uint64_t at = 0; at < file.size(); at += kPiece)
    hash = hashBytes(file.read(at, std::min(kPiece, file.size() - at)), hash);
  return hash;
}

/// A report that came through a pipe, packed or under another name becomes a file again.
Profile readDecoded(std::string_view bytes, const std::string& source) {
  const bool ncu = bytes.starts_with(kNcuMagic);
  if (!ncu && !bytes.starts_with(kNsysMagic)) return parseDecoded(bytes, source);
  const TemporaryFolder folder;
  const fs::path report = folder.path() / (ncu ? "report.ncu-rep" : "report.nsys-rep");
  writeFile(report, bytes);
  return ncu ? readNcuReport(report, source) : readNsysReport(report, source);
}

Profile decodeAnd(Profile (&read)(std::string_view, const std::string&), std::string_view bytes,
                  const std::string& source) {
  const std::optional<std::string> decoded = decodedText(bytes, source);
  Profile profile = read(decoded ? std::string_view(*decoded) : bytes, source);
  profile.hash = hashBytes(bytes);
  return profile;
}

}  // namespace

Profile parseProfile(std::string_view bytes, const std::string& source) {
  return decodeAnd(parseDecoded, bytes, source);
}

Profile readProfile(const fs::path& path) {
  const std::string source = path == "-" ? "standard input" : path.string();
  if (std::error_code ignored; path != "-" && fs::is_regular_file(path, ignored)) {
    const InputFile file(path);
    if (std::optional<Profile> profile = readInPlace(file, source)) {
      profile->hash = hashOf(file);
      return std::move(*profile);
    }
  }
  return decodeAnd(readDecoded, readFile(path == "-" ? "/dev/stdin" : path, kLargestProfile), source);
}

}  // namespace warpsim::validation
