// The commands' declarations, as scripts for shells.
#pragma once

#include <string>
#include <vector>

#include <warpsim/cli/command.hpp>

namespace warpsim::cli {

std::string bashCompletion(const std::vector<Command>& commands);
std::string zshCompletion(const std::vector<Command>& commands);

}  // namespace warpsim::cli
