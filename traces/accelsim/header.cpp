#include <warpsim/traces/accelsim/header.hpp>

#include <algorithm>
#include <array>
#include <set>

#include <warpsim/traces/accelsim/tokens.hpp>
#include <warpsim/traces/limits.hpp>

namespace warpsim::traces::accelsim {
namespace {

constexpr uint32_t kNewestTracer = 6;
constexpr size_t kMostNotes = 1024;
constexpr std::array<std::string_view, 4> kRequiredKeys = {"grid dim", "block dim", "nregs",
                                                           "binary version"};

uint32_t wholeNumber(std::string_view text) {
  return static_cast<uint32_t>(Tokens(trimmed(text)).decimal("a whole number", UINT32_MAX));
}

Dim3 parseExtent(std::string_view text, uint64_t most) {
  const Dim3 extent = parseTriple(text);
  const double count = 1.0 * extent.x * extent.y * extent.z;
  if (count < 1 || count > static_cast<double>(most))
    fail("the size {} must come to between 1 and {}", text, most);
  return extent;
}

void assign(Header& header, std::string_view key, std::string_view value) {
  if (key == "kernel name") header.kernelName = value;
  if (key == kNoteKey) header.notes.emplace_back(value);
  if (header.notes.size() > kMostNotes) fail("the header has more than the limit of {} notes", kMostNotes);
  if (key == "grid dim") header.shape.grid = parseExtent(value, kMaxGridBlocks);
  if (key == "block dim") header.shape.block = parseExtent(value, kMaxBlockThreads);
  if (key == "shmem") header.shape.staticShared = wholeNumber(value);
  if (key == "nregs") header.shape.registers = wholeNumber(value);
  if (key == "binary version") header.architecture = wholeNumber(value);
  if (key == "shmem base_addr") header.sharedWindow = Tokens(value).hexadecimal("an address");
  if (key == "local mem base_addr") header.localWindow = Tokens(value).hexadecimal("an address");
  if (key == "enable lineinfo") header.hasLineNumbers = wholeNumber(value) != 0;
  if (key == "accelsim tracer version") header.tracerVersion = wholeNumber(value.substr(0, value.find('.')));
  if (header.tracerVersion > kNewestTracer) {
    fail("tracer version {} is unknown; versions 1.2 to {} can be read", header.tracerVersion, kNewestTracer);
  }
}

/// An instruction's line starts with a number.
void refuseIfRaw(std::string_view line) {
  if (line.front() < '0' || line.front() > '9') return;
  fail(
      "this is the tracer's raw output, which is not yet grouped by block: run Accel-Sim's "
      "`post-traces-processing kernelslist`, and give the kernelslist.g that it writes");
}

/// Passes over comments, from `line` on. False if the file ends first.
bool findFirstBlock(std::optional<std::string_view> line, LineReader& lines) {
  for (; line && *line != "#BEGIN_TB"; line = lines.next()) {
    refuseIfRaw(*line);
    if (!line->starts_with('#')) fail("expected #BEGIN_TB, found {}", quotedInput(*line));
  }
  return line.has_value();
}

}  // namespace

Assignment splitAssignment(std::string_view line) {
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos) fail("expected \"key = value\", found {}", quotedInput(line));
  return {trimmed(line.substr(0, equals)), trimmed(line.substr(equals + 1))};
}

Dim3 parseTriple(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (std::ranges::count(text, ',') != 2) fail("expected x,y,z, found {}", quotedInput(text));
  const size_t first = text.find(',');
  const size_t second = text.rfind(',');
  return {wholeNumber(text.substr(0, first)), wholeNumber(text.substr(first + 1, second - first - 1)),
          wholeNumber(text.substr(second + 1))};
}

Header readHeader(LineReader& lines) {
  Header header;
  std::set<std::string_view> missing(kRequiredKeys.begin(), kRequiredKeys.end());
  for (;;) {
    const auto line = lines.next();
    if (!line) fail("the file ends within its header");
    if (line->starts_with('#')) {
      if (!missing.empty()) fail("the header has no \"-{}\"", *missing.begin());
      header.blockBegun = findFirstBlock(line, lines);
      return header;
    }
    if (missing.empty()) refuseIfRaw(*line);
    if (!line->starts_with('-'))
      fail("expected a header line, \"-key = value\", found {}", quotedInput(*line));
    const auto [key, value] = splitAssignment(line->substr(1));
    assign(header, key, value);
    missing.erase(key);
  }
}

}  // namespace warpsim::traces::accelsim
