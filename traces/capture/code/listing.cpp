#include <warpsim/traces/capture/code/listing.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/process.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/traces/sass/sass.hpp>

namespace warpsim::capture {
namespace {

std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
  const size_t begin = text.find(before);
  if (begin == std::string_view::npos) return {};
  text.remove_prefix(begin + before.size());
  return text.substr(0, text.find(after));
}

uint32_t numberOf(std::string_view digits, int base) {
  uint32_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  return number;
}

std::string outputOf(const std::vector<std::string>& command) {
  ProgramResult result = runProgram(command);
  if (result.status != 0) fail("nvdisasm failed: {}", trimBlanks(result.errors.substr(0, 400)));
  return std::move(result.output);
}

class ListingParser {
 public:
  void read(std::string_view line) {
    if (line.starts_with(kCodePrefix) && line.ends_with(':')) {
      function_ = &listing_.functions[std::string(between(line, kCodePrefix, ":"))];
      line_ = 0;
    } else if (function_ == nullptr) {
      return;
    } else if (line.starts_with(".L_") && line.ends_with(':')) {
      labels_[line.substr(0, line.size() - 1)] = function_->size() * kInstructionBytes;
    } else if (line.starts_with("//## File")) {
      readPlace(line);
    } else if (line.starts_with("/*")) {
      readInstruction(line);
    }
  }

  Listing finish() && {
    for (auto& [name, instructions] : listing_.functions) {
      for (traces::Instruction& instruction : instructions) resolveLabel(instruction.operands);
    }
    return std::move(listing_);
  }

 private:
  void readPlace(std::string_view line) {
    const std::string_view path = between(line, "\"", "\"");
    const std::string_view name = path.substr(path.find_last_of("/\\") + 1);
    file_ = std::ranges::find(listing_.files, name) - listing_.files.begin();
    if (file_ == listing_.files.size()) listing_.files.emplace_back(name);
    line_ = numberOf(between(line, "\", line ", " "), 10);
  }

  void readInstruction(std::string_view line) {
    const uint32_t pc = numberOf(between(line, "/*", "*/"), 16);
    if (pc != function_->size() * kInstructionBytes)
      fail("nvdisasm printed an instruction out of order: {}", line);
    std::string text(between(line, "*/", ";"));
    if (const size_t remark = text.find("(*"); remark != std::string::npos) {
      text.erase(remark, text.rfind("*)") + 2 - remark);
    }
    traces::Instruction& instruction = function_->emplace_back(traces::parseSass(text));
    instruction.pc = pc;
    instruction.file = line_ == 0 ? 0 : file_;
    instruction.line = line_;
  }

  void resolveLabel(std::string& operands) const {
    const auto label = labels_.find(between(operands, "`(", ")"));
    if (label == labels_.end()) return;
    operands.replace(operands.find("`("), label->first.size() + 3, fmt::format("{:#x}", label->second));
  }

  Listing listing_;
  std::vector<traces::Instruction>* function_ = nullptr;
  std::map<std::string_view, size_t> labels_;
  uint32_t file_ = 0;
  uint32_t line_ = 0;
};

}  // namespace

Listing parseListing(std::string_view text) {
  ListingParser parser;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    parser.read(trimBlanks(text.substr(begin, end - begin)));
  }
  return std::move(parser).finish();
}

Listing disassembleCubin(const std::filesystem::path& nvdisasm, const std::filesystem::path& cubin,
                         std::span<const CodeSection> functions) {
  std::vector<uint32_t> symbols;
  for (const CodeSection& function : functions) symbols.push_back(function.symbol);
  return parseListing(outputOf({nvdisasm, "--print-code", "--print-line-info", "--no-dataflow",
                                "--cuda-function-index", fmt::to_string(fmt::join(symbols, ",")), cubin}));
}

Listing disassembleCode(const std::filesystem::path& nvdisasm, uint32_t architecture,
                        std::span<const CodeSection> functions) {
  constexpr uint32_t kFirstWithOwnFeatures = 90;
  const std::string target =
      fmt::format("SM{}{}", architecture, architecture >= kFirstWithOwnFeatures ? "a" : "");
  const TemporaryFolder folder;
  const std::filesystem::path code = folder.path() / "code";
  std::string text;
  for (const CodeSection& function : functions) {
    writeFile(code, function.bytes);
    text += fmt::format("{}{}:\n{}\n", kCodePrefix, function.name,
                        outputOf({nvdisasm, "--no-dataflow", "--binary", target, code}));
  }
  return parseListing(text);
}

}  // namespace warpsim::capture
