// The commands' declarations, as help and as a manual.
#pragma once

#include <string>
#include <vector>

#include <warpsim/cli/command.hpp>

namespace warpsim::cli {

std::string overviewHelp(const std::vector<Command>& commands);
std::string commandHelp(const Command& command, size_t columns);
std::string manPage(const std::vector<Command>& commands);
std::string markdownManual(const std::vector<Command>& commands);

}  // namespace warpsim::cli
