#include <warpsim/validation/profiles/profile.hpp>

#include <iconv.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <memory>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/readers.hpp>

namespace warpsim::validation {
namespace {

constexpr uint64_t kLargestProfile = uint64_t{2} << 30;
constexpr uint64_t kLargestExpansion = 200;  // A trace's JSON packs to about a fifteenth.
constexpr size_t kMostErrorLines = 3;
constexpr std::string_view kNoBreakSpace = "\u00a0";
constexpr std::string_view kReportMagic{"NVR\0", 4};

std::string gunzip(std::string_view bytes, const std::string& source) {
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_streamp)> owner(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  const uint64_t limit =
      std::min(kLargestProfile, std::max<uint64_t>(bytes.size() * kLargestExpansion, 64 << 20));
  std::string text;
  std::array<char, 1 << 16> buffer;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = buffer.size();
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) fail("{}: its gzip data is truncated or damaged", source);
    text.append(buffer.data(), buffer.size() - stream.avail_out);
    if (text.size() > limit) fail("{}: unpacks to more than the limit of {} bytes", source, limit);
  }
  return text;
}

/// What PowerShell's > writes.
std::string fromUtf16(std::string_view bytes, const std::string& source) {
  std::string text(bytes.size() * 2, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t inLeft = bytes.size();
  size_t outLeft = text.size();
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
  if (iconv(converter.get(), &in, &inLeft, &out, &outLeft) == static_cast<size_t>(-1)) {
    fail("{}: invalid UTF-16 at byte {}", source, bytes.size() - inLeft);
  }
  text.resize(text.size() - outLeft);
  return text;
}

/// A terminal adds colour codes to a paste, and a web page no-break spaces.
std::string withoutPasteMarks(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    if (text.starts_with("\x1b[")) {
      const size_t end = text.find_first_not_of("0123456789;", 2);
      if (end < text.size() && text[end] == 'm') {
        text.remove_prefix(end + 1);
        continue;
      }
    }
    const bool noBreak = text.starts_with(kNoBreakSpace);
    plain += noBreak ? ' ' : text[0];
    text.remove_prefix(noBreak ? kNoBreakSpace.size() : 1);
  }
  return plain;
}

bool isJson(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n[");
  if (first == std::string_view::npos || text[first] != '{') return false;
  return contains(text, "\"traceEvents\"") || !contains(text, "Achieved Occupancy");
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
    std::string error = fmt::format("the profiler printed: {}", line.substr(0, 300));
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
      "Systems or the PyTorch profiler",
      source);
}

Profile parseText(std::string_view text, const std::string& source) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  if (isJson(text)) return readPyTorchTrace(text, source);
  std::string plain;
  if (contains(text, "\x1b[") || contains(text, kNoBreakSpace)) text = plain = withoutPasteMarks(text);
  std::vector<Profile> parts = readTables(text, source);
  const std::string headed = parts.empty() ? "" : parts[0].form;
  const auto isEmpty = [](const Profile& part) { return part.launches.empty(); };
  std::erase_if(parts, isEmpty);
  if (contains(text, "Kernel: ")) parts.push_back(readNvprofSummary(text, source));
  std::erase_if(parts, isEmpty);
  if (parts.empty() || contains(text, "Section: ")) parts.insert(parts.begin(), readNcuText(text, source));
  parts = joinProfiles(std::move(parts));
  if (parts.empty() && !headed.empty() && errorLines(text).empty()) {
    fail("{}: it has the headings of {}, but no whole row with a kernel's name and figures", source, headed);
  }
  if (parts.empty()) failWithoutLaunches(text, source);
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
  const std::string pages = importNcuReport(report, source);
  Profile profile = parseText(pages, source);
  profile.form = "Nsight Compute report";
  return profile;
}

}  // namespace

Profile parseProfile(std::string_view bytes, const std::string& source) {
  const uint64_t hash = hashBytes(bytes);
  std::string decoded;
  if (bytes.starts_with("\x1f\x8b")) bytes = decoded = gunzip(bytes, source);
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"))
    bytes = decoded = fromUtf16(bytes, source);
  Profile profile = parseText(bytes, source);
  profile.hash = hash;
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
