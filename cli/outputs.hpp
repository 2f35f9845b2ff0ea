// The files that a command writes besides what it prints.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include <warpsim/cli/command.hpp>

namespace warpsim::cli {

/// Call this before the work. It refuses any of these options whose file is an input, is another of them, or
/// cannot be written.
void checkOutputs(const Arguments& arguments, std::initializer_list<std::string_view> options);

struct Output {
  std::string_view option;
  std::function<std::string()> content;
};

/// Writes those whose options were given. One that fails is reported and spoils no other; the result is then
/// false. Call this before printing, since a closed pipe ends the program.
bool writeOutputs(const Arguments& arguments, std::initializer_list<Output> outputs);

}  // namespace warpsim::cli
