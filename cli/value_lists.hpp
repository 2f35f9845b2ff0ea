// An option that repeats also takes a list: `--launch 0 2`, `--launch 0,2,5-9`, `--set a=1 b=2`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/cli/command.hpp>

namespace warpsim::cli {

/// A word of the command line: an option with its value, or else a bare word, whose `option` is null.
struct Word {
  const Option* option = nullptr;
  std::string text;
  bool afterTerminator = false;  ///< It follows "--", and so is an operand for certain.
};

/// False for an option that is given once, or whose values are another program's options.
bool takesList(const Option& option);

/// Gives the bare words after such an option's value to that option, if they have its values' form. A word
/// stays an operand if the command needs one more, or if it names a file and the command has room for it.
void attachLists(const Operands& operands, std::vector<Word>& words);

/// The values that commas join in one word: "a=1,b=2" or "ncu,nvprof". Other words come back whole.
std::vector<std::string> splitList(const Option& option, const std::string& text);

/// Appends the numbers of "7" or "0,2,5-9". Anything else is a UsageError about the option `name`.
void appendNumbers(std::string_view name, std::string_view text, std::vector<uint64_t>& numbers);

}  // namespace warpsim::cli
