#include <warpsim/validation/resource_usage.hpp>

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/traces/sass/demangle.hpp>
#include <warpsim/validation/profiles/decoding.hpp>
#include <warpsim/validation/profiles/lines.hpp>

namespace warpsim::validation {
namespace {

/// What follows the first `mark`; empty without one.
std::string_view after(std::string_view text, std::string_view mark) {
  const size_t at = text.find(mark);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + mark.size());
}

std::string_view upTo(std::string_view text, std::string_view ends) {
  return text.substr(0, text.find_first_of(ends));
}

uint32_t architectureIn(std::string_view line) {
  const std::string_view digits = after(line.substr(std::min(line.rfind("sm_"), line.size())), "sm_");
  uint32_t architecture = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), architecture);
  return architecture;
}

/// The assembler says "Used", and the linker "used".
bool listsRegisters(std::string_view line) {
  return (contains(line, "ptxas") || contains(line, "nvlink")) &&
         (contains(line, "Used ") || contains(line, ": used ")) && contains(line, " register");
}

class UsageParser {
 public:
  explicit UsageParser(std::string_view text) : lines_(text) {}

  std::vector<ResourceUsage> parse(const std::string& source) {
    while (lines_.next()) {
      try {
        read(trimBlanks(lines_.text()));
      } catch (const Error& error) {
        fail("{}:{}: {}", source, lines_.number(), error.what());
      }
    }
    return std::move(usages_);
  }

 private:
  void read(std::string_view line) {
    if (contains(line, "Compiling entry function '")) {
      begin(upTo(after(line, "function '"), "'"), architectureIn(after(line, "' for ")), false);
    } else if (contains(line, "Function properties for '")) {
      begin(upTo(after(line, "for '"), "'"), architectureIn(after(line, "(target:")), true);
    } else if (contains(line, "Function properties for ")) {
      spillsAreOwn_ = after(line, "properties for ") == mangled_;
    } else if (contains(line, "bytes spill stores")) {
      if (spillsAreOwn_) readFrame(line);
    } else if (listsRegisters(line)) {
      readUsed(line);
    } else if (line.starts_with("arch = ")) {
      dumpedArchitecture_ = architectureIn(line);
    } else if (line.starts_with("Function ") && line.ends_with(':')) {
      begin(upTo(after(line, "Function "), ":"), dumpedArchitecture_, true);
    } else if (line.starts_with("REG:")) {
      readDumped(line);
    }
  }

  void begin(std::string_view mangled, uint32_t architecture, bool linked) {
    unfinished_ += next_.name.empty() || next_.linked ? 0 : 1;
    mangled_ = mangled;
    next_ = {.name = traces::demangled(mangled), .architecture = architecture, .linked = linked};
  }

  void finish() {
    if (next_.name.empty() && unfinished_ > 0)
      fail("these figures could be of several kernels, as the log mixes compilations; build with one job");
    ResourceUsage usage = std::exchange(next_, {});
    if (usage.name.empty()) usage.name = "kernel";
    const std::pair key(usage.name, usage.architecture);
    if (const auto assembled = assembled_.find(key); usage.linked && assembled != assembled_.end()) {
      ResourceUsage& earlier = usages_[assembled->second];
      usage.spills = earlier.spills;
      if (!usage.barriers) usage.barriers = earlier.barriers;
      earlier = std::move(usage);
      return;
    }
    if (!usage.linked) assembled_[key] = usages_.size();
    usages_.push_back(std::move(usage));
  }

  /// "160 bytes stack frame, 160 bytes spill stores, 160 bytes spill loads"
  void readFrame(std::string_view line) {
    next_.stackBytes = countBefore(line, " bytes stack frame");
    next_.spills = {countBefore(line, " bytes spill stores"), countBefore(line, " bytes spill loads")};
  }

  /// "Used 42 registers, used 1 barriers, 8228 bytes smem, 404 bytes cmem[0]"
  void readUsed(std::string_view line) {
    next_.registers = countBefore(line, " register");
    if (line.ends_with(',') || isDigit(line.back()) || line.ends_with(" bytes"))
      fail("the line is cut short, or was wrapped");
    if (contains(line, " barrier")) next_.barriers = countBefore(line, " barrier");
    if (next_.linked) next_.stackBytes = countBefore(line, " stack");
    next_.sharedBytes = countBefore(line, " bytes smem");
    finish();
  }

  /// "REG:10 STACK:0 SHARED:1024 LOCAL:0 CONSTANT[0]:360". Only a kernel has parameters, in constant bank 0.
  void readDumped(std::string_view line) {
    if (!contains(line, "SHARED:")) fail("the line ends before SHARED");
    if (!contains(line, "CONSTANT[0]:")) return;
    next_.registers = count(upTo(after(line, "REG:"), " \t"));
    next_.sharedBytes = count(upTo(after(line, "SHARED:"), " \t"));
    // Recursion makes it "UNKNOWN".
    next_.stackBytes = static_cast<uint32_t>(
        std::min<uint64_t>(parseCount(upTo(after(line, "STACK:"), " \t")).value_or(0), UINT32_MAX));
    finish();
  }

  static uint32_t count(std::string_view text) {
    return static_cast<uint32_t>(countWithin(text, 0, 1 << 30));
  }

  /// 0 without the words. On 1.x the count is a sum, as in "72+16 bytes smem".
  static uint32_t countBefore(std::string_view line, std::string_view words) {
    if (!contains(line, words)) return 0;
    std::string_view number = line.substr(0, line.find(words));
    number.remove_prefix(number.find_last_of(" \t") + 1);
    return count(upTo(number, "+")) + (contains(number, "+") ? count(after(number, "+")) : 0);
  }

  Lines lines_;
  std::vector<ResourceUsage> usages_;
  ResourceUsage next_;
  std::string mangled_;
  std::map<std::pair<std::string, uint32_t>, size_t> assembled_;  ///< Into usages_, by name and architecture.
  size_t unfinished_ = 0;  ///< Kernels whose figures had not come when the next began.
  bool spillsAreOwn_ = false;
  uint32_t dumpedArchitecture_ = 0;
};

}  // namespace

uint32_t ResourceUsage::ownSharedBytes(uint32_t assumedArchitecture) const {
  constexpr uint32_t kReserve = 1024;
  const bool reserved = linked && (architecture != 0 ? architecture : assumedArchitecture) >= 90;
  return reserved && sharedBytes >= kReserve ? sharedBytes - kReserve : sharedBytes;
}

std::vector<ResourceUsage> parseResourceUsage(std::string_view text, const std::string& source) {
  const std::optional<std::string> decoded = decodedText(text, source);
  if (decoded) text = *decoded;
  const std::optional<std::string> plain = withoutPasteMarks(text);
  if (plain) text = *plain;
  std::vector<ResourceUsage> usages = UsageParser(text).parse(source);
  if (usages.empty())
    fail(
        "{}: no kernel's registers are in this text; it should be the output of `nvcc -Xptxas -v`, which "
        "goes to standard error, or of `cuobjdump --dump-resource-usage`",
        source);
  return usages;
}

std::vector<ResourceUsage> usageFor(std::vector<ResourceUsage> usages, uint32_t architecture) {
  uint32_t best = 0;
  for (const ResourceUsage& usage : usages) {
    if (usage.architecture / 10 == architecture / 10 && usage.architecture <= architecture)
      best = std::max(best, usage.architecture);
  }
  std::erase_if(usages, [&](const ResourceUsage& usage) {
    return usage.architecture != 0 && usage.architecture != best;
  });
  return usages;
}

}  // namespace warpsim::validation
